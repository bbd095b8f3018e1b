"""Stacks of symmetric positive definite matrices. A negative determinant gives NaN.

NumPy loops over a stack fastest, but by general methods. Large matrices repay a loop in Python
over LAPACK's Cholesky routines, which need a third of the arithmetic.
"""

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dlauum, dpotrf, dpotrs

_LARGE = 20  # rows


def identity_plus(scale: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    result = np.multiply(scale[..., None, None], matrices, order="C")
    diagonal(result)[...] += 1
    return result


def diagonal(matrices: np.ndarray) -> np.ndarray:
    """A view that can be written to."""
    return np.einsum("...ii->...i", matrices)


def inverted(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverses and the logarithms of the determinants. The matrices may be overwritten."""
    if matrices.shape[-1] == 1:
        return 1 / matrices, np.log(matrices[..., 0, 0])
    if matrices.shape[-1] < _LARGE:
        return np.linalg.inv(matrices), _log_det(matrices)
    log_det, identity = np.empty(matrices.shape[:-2]), np.eye(matrices.shape[-1], order="F")
    for index in np.ndindex(log_det.shape):
        factor, log_det[index] = _factored(matrices[index])
        # As LAPACK's dpotri, whose own first step is slow at these sizes.
        root = dtrsm(1, factor, identity, side=1, lower=True, trans_a=True)
        half = dlauum(root, overwrite_c=True)[0]
        np.add(half, half.T, out=matrices[index])
    diagonal(matrices)[...] /= 2
    return matrices, log_det


def solved(matrices: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `inverted`, with each inverse multiplied by its columns."""
    if matrices.shape[-1] < _LARGE:
        return np.linalg.solve(matrices, columns), _log_det(matrices)
    solutions, log_det = np.empty(columns.shape), np.empty(matrices.shape[:-2])
    for index in np.ndindex(log_det.shape):
        factor, log_det[index] = _factored(matrices[index])
        solutions[index] = dpotrs(factor, columns[index], lower=True)[0]
    return solutions, log_det


def _log_det(matrices: np.ndarray) -> np.ndarray:
    sign, log_det = np.linalg.slogdet(matrices)
    log_det[sign <= 0] = np.nan
    return log_det


def _factored(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    factor, failed = dpotrf(matrix.T, lower=True, overwrite_a=True)  # as LAPACK orders it
    return factor, np.nan if failed else 2 * np.log(factor.diagonal()).sum()
