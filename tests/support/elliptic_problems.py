"""Typical steady problems, as cases and as SciPy matrices. Arrays are indexed x, y, z."""

import inspect
from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import linalg

BOTH_ENDS_OF_X = frozenset({(0, 0), (0, 1)})


def along(vector, axis, dimensions):
    return vector.reshape([-1 if other == axis else 1 for other in range(dimensions)])


@dataclass
class Problem:
    """Walls that are `held` are at 0, and the others are insulated. Each cell gets a random amount."""

    conductivity: np.ndarray
    widths: list = field(default_factory=list)
    held: frozenset = BOTH_ENDS_OF_X

    def __post_init__(self):
        self.widths = self.widths or [np.ones(count) for count in self.conductivity.shape]
        if self.held:  # A pocket that no held wall reaches has no answer.
            labels = ndimage.label(self.conductivity > 0)[0]
            reached = np.concatenate([labels.take(-side, axis).ravel() for axis, side in self.held])
            self.conductivity = self.conductivity * np.isin(labels, reached)
        self.volumes = np.prod(np.meshgrid(*self.widths, indexing="ij"), axis=0)
        self.amounts = np.random.default_rng(2).random(self.volumes.shape) * (self.conductivity > 0)
        if not self.held:
            self.amounts -= self.amounts.mean()
        self.matrix = self.assemble()

    def assemble(self):
        k = self.conductivity
        numbers = np.arange(k.size).reshape(k.shape)
        matrix = sparse.csr_matrix((k.size, k.size))
        for axis, count in enumerate(k.shape):
            width = along(self.widths[axis], axis, k.ndim)
            with np.errstate(divide="ignore"):
                half = (width * width / (2 * k * self.volumes)).ravel()
            below, above = (numbers.take(range(first, first + count - 1), axis).ravel() for first in (0, 1))
            links = sparse.csr_matrix((1 / (half[below] + half[above]), (below, above)), shape=matrix.shape)
            links += links.T
            diagonal = np.asarray(links.sum(axis=1)).ravel()
            for side in (side for held_axis, side in self.held if held_axis == axis):
                cells = numbers.take(-side, axis).ravel()
                diagonal[cells] += 1 / half[cells]
            matrix += sparse.diags(diagonal) - links
        return matrix.tocsr()

    def case(self, tolerance):
        """Writes its files into the working directory."""
        axes = "xyz"[: self.conductivity.ndim]
        np.save("source.npy", (self.amounts / self.volumes).T)
        np.save("conductivity.npy", self.conductivity.T)
        return {
            "grid": {
                "cells": list(self.conductivity.shape),
                "edges": {
                    axis: np.r_[0, widths.cumsum()].tolist()
                    for axis, widths in zip(axes, self.widths, strict=True)
                },
            },
            "physics": {
                "conductivity": 1 if (self.conductivity == 1).all() else {"file": "conductivity.npy"},
                "source": {"file": "source.npy"},
            },
            "boundaries": {
                "default": "insulated",
                **{f"{axes[axis]}_{('min', 'max')[side]}": {"value": 0} for axis, side in self.held},
            },
            "time": {"scheme": "steady", "tolerance": tolerance},
        }

    def residual_of(self, solution):
        """Over that of a field of zeros."""
        return np.linalg.norm(self.amounts.ravel() - self.matrix @ solution.ravel()) / np.linalg.norm(
            self.amounts
        )

    def solve(self):
        """By conjugate gradients on a scaled matrix, refined once. A closed domain keeps a mean of 0."""
        diagonal = self.matrix.diagonal()
        jacobi = sparse.diags(np.divide(1, diagonal, out=np.zeros_like(diagonal), where=diagonal > 0))
        exact = self.matrix.astype(np.longdouble)
        solution = np.zeros(diagonal.size)
        for _ in range(2):
            residual = (self.amounts.ravel() - exact @ solution).astype(float)
            residual -= 0 if self.held else residual.mean()
            limit = 1e-7 * np.linalg.norm(residual)
            change, failure = conjugate_gradients(self.matrix, residual, limit, jacobi)
            assert failure == 0
            solution += change
        solution = solution.reshape(self.volumes.shape)
        return solution if self.held else solution - np.average(solution, weights=self.volumes)

    def error_of(self, solution):
        """The greatest, over the range of the solution and the walls."""
        reference = self.solve()
        return np.abs(solution - reference).max() / (max(reference.max(), 0) - min(reference.min(), 0))


def conjugate_gradients(matrix, load, limit, preconditioner):
    relative = "rtol" if "rtol" in inspect.signature(linalg.cg).parameters else "tol"
    return linalg.cg(matrix, load, atol=limit, maxiter=10**6, M=preconditioner, **{relative: 0})


def crowded_at_both_ends(count):
    return np.diff(np.tanh(2.5 * np.linspace(-1, 1, count + 1)))


def smooth_noise(count):
    random = np.random.default_rng(1)
    if count == 96:  # The counts in scripts/validate are for the field that follows one of 48^3 cells.
        random.normal(size=(48,) * 3)
    return ndimage.gaussian_filter(random.normal(size=(count,) * 3), 2)


def pores(count, porosity):
    noise = smooth_noise(count)
    return Problem(1.0 * (noise < np.quantile(noise, porosity)))


def inclusions(count, contrast):
    noise = smooth_noise(count)
    return Problem(np.where(noise < np.quantile(noise, 0.12), float(contrast), 1))


def flat_cells(count):
    return Problem(np.ones((count,) * 3), [np.ones(count), np.ones(count), np.full(count, 0.02)])


def channel(count, height):
    widths = [np.full(count, 0.1), np.full(count, 0.05), crowded_at_both_ends(height)]
    return Problem(np.ones((count, count, height)), widths, frozenset())


def cavity(count):
    return Problem(np.ones((count, count)), [crowded_at_both_ends(count)] * 2, frozenset())


def package(step=1):
    x, y, z = np.indices((64, 64, 48))[:, ::step, ::step, ::step]
    under = (abs(x - 30) < 13) & (abs(y - 34) < 11)
    k = np.select([z >= 17, under & (z >= 14), under], [400, 4, 150], 0.026)
    return Problem(
        k, [np.ones(k.shape[0]), np.ones(k.shape[1]), np.full(k.shape[2], 0.2)], frozenset({(2, 1)})
    )


def sphere(step=1):
    x, y, z = np.indices((64,) * 3)[:, ::step, ::step, ::step]
    return Problem(1.0 * ((x - 25.3) ** 2 + (y - 31) ** 2 + (z - 33) ** 2 > 150), held=frozenset({(0, 1)}))


def plate(step=1):
    x, y, _ = np.indices((64,) * 3)[:, ::step, ::step, ::step]
    return Problem(1.0 - ((x == 20) & (y < 52)), held=frozenset({(0, 1)}))


def serpentine():
    x, y = np.indices((64, 64))
    return Problem(1.0 * ((x % 2 == 0) | (x == 63) | ((x % 4 == 1) & (y == 63)) | ((x % 4 == 3) & (y == 0))))
