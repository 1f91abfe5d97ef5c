"""A job outside any statement."""

import tempfile

import numpy as np


class PlainJob:
    threads = 2

    def __init__(self, free_memory=1 << 30):
        self.free_memory, self.stop = free_memory, np.zeros(1, np.int64)

    def map(self, work, tasks):
        return [work(task) for task in tasks]

    def scratch_file(self):
        return tempfile.TemporaryFile()

    def hold(self, *_):
        pass

    require = report = hold
