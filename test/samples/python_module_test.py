"""Imports the python_module sample, which must be on PYTHONPATH."""

import unittest

import numpy
import smoothing
from numpy.testing import assert_array_equal


class MovingAverage(unittest.TestCase):
    def test_agrees_with_numpy_and_copies_nothing(self):
        values = numpy.random.default_rng(1).integers(0, 1000, 100_001).astype(float)[1:]
        values.flags.writeable = False
        window = numpy.ones(7)
        counts = numpy.convolve(numpy.ones_like(values), window, "same")
        wanted = numpy.convolve(values, window, "same") / counts
        assert_array_equal(smoothing.moving_average(values, 3), wanted)
        self.assertEqual(smoothing.bytes_copied(), 0)

    def test_converts_other_sequences(self):
        for values in [0, 3, 9, 0], numpy.array([0.0, 1, 3, 1, 9, 1, 0])[::2]:
            assert_array_equal(smoothing.moving_average(values, radius=1), [1.5, 4, 4, 4.5])

    def test_extremes(self):
        assert_array_equal(smoothing.moving_average([], 2), [])
        assert_array_equal(smoothing.moving_average([1, 3], 2**64 - 1), [2, 2])

    def test_refuses_bad_arguments(self):
        with self.assertRaisesRegex(ValueError, "one dimension"):
            smoothing.moving_average(numpy.ones((2, 2)), 1)
        with self.assertRaises(TypeError):
            smoothing.moving_average([1, 2], -1)


if __name__ == "__main__":
    unittest.main()
