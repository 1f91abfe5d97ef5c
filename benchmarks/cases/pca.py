import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from cases import Case


def cases(table):
    def filled(frame):
        """Faster than SimpleImputer."""
        numbers = frame[table.numbers]
        return numbers.fillna(numbers.mean()).to_numpy(np.float64)

    def scores(frame):
        found = PCA(2, svd_solver="covariance_eigh").fit_transform(filled(frame))
        return pd.concat([frame, pd.DataFrame(found, columns=["pc1", "pc2"])], axis=1)

    def components(frame):
        return pd.DataFrame({"variance": PCA(2, svd_solver="covariance_eigh").fit(filled(frame)).explained_variance_})

    yield Case("scores", "", ["pc1", "pc2"], "scikit-learn", scores)
    yield Case("components", ", output := 'components'", ["variance"], "scikit-learn", components, reads=table.numbers)
