"""The trees that take rows one by one: BIRCH's and COBWEB's."""
