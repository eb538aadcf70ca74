"""The bells that `sampling` draws its points from. Points are columns, in units of prior SDs."""

from functools import lru_cache
from math import lgamma
from typing import NamedTuple

import numpy as np
from scipy.special import chdtr, fdtri, ndtri

from pkforecast._support.checks import Array
from pkforecast.individual.bending import bend, evening
from pkforecast.individual.ridge import Ridge

FEW = 6  # dimensions; in more, bells are moved or bent, but never split


class Bell(NamedTuple):
    """A Student t with the scale matrix ``root @ root.T``, and its share of the draws.

    One that may be bent knows its `ridge`, and how many of its coordinates are `lasting` effects.
    """

    centre: Array
    root: Array
    share: float
    lasting: int = 0
    bends: tuple[Array, ...] = ()
    ridge: Ridge | None = None

    def count(self, size: int) -> int:
        """Sobol points are most even in powers of two."""
        return 2 ** round(np.log2(max(self.share * size, 128)))

    def standard(self, size: int, scramble: int) -> Array:
        """Each bend is tried on points other than those that it was fitted to."""
        return student_points(len(self.centre), self.count(size), scramble + 99 * len(self.bends))

    def draw(self, size: int, scramble: int) -> tuple[Array, Array]:
        """Its points and, if it may be bent, minus the log of its density at each."""
        u, relief = self.standard(size, scramble), np.zeros(self.count(size))
        if self.lasting:
            blocks = np.hsplit(u, 1 + (len(relief) - 1) // 512)  # to fit the cache
            u, relief = map(np.hstack, zip(*map(self.warp, blocks), strict=True))
            relief += np.log(self.root.diagonal()).sum()
        return self.centre[:, None] + self.root @ u, relief

    def warp(self, standard: Array) -> tuple[Array, Array]:
        """Give the lasting effects longer tails, since every occasion pulls on them; then bend."""
        u, extra = standard.astype(np.float32), 0.03 * standard[: self.lasting] ** 2
        u[: self.lasting] *= 1 + extra
        relief = np.log(1 + 3 * extra).sum(axis=0) - log_student(standard)
        for amounts in self.bends:
            u, swelling = bend(u, amounts, self.lasting)
            relief += swelling
        return u, relief

    def bent(self, standard: Array, weights: Array) -> "Bell":
        """The bell with one more bend, given the weights that its `standard` points earned."""
        u, relief = self._replace(bends=()).warp(standard)
        logs = np.log(weights + 1e-300) - relief - log_student(u)
        return self._replace(bends=(evening(u, logs, self.lasting), *self.bends))

    def density(self, points: Array) -> Array:
        u = np.linalg.inv(self.root) @ (points - self.centre[:, None])
        return np.exp(log_student(u)) / self.root.diagonal().prod() + 1e-300


def degrees(d: int) -> int:
    """A Student t has heavy tails, so no weight is huge. In many dimensions it needs less."""
    return 12 if d <= FEW else d * d


def log_student(u: Array) -> Array:
    d, nu = len(u), degrees(len(u))
    top = lgamma((nu + d) / 2) - lgamma(nu / 2) - d / 2 * np.log(nu * np.pi)
    return top - (nu + d) / 2 * np.log(1 + np.einsum("dk,dk->k", u, u) / nu)


@lru_cache(maxsize=256)
def student_points(d: int, count: int, scramble: int) -> Array:
    """Scrambled Sobol points, made normal, and then stretched outwards into a Student t."""
    normal = normal_points(d, count, scramble)
    square = (normal**2).sum(axis=0)
    return normal * np.sqrt(d * fdtri(d, degrees(d), chdtr(d, square)) / square)


@lru_cache(maxsize=32)
def further_points(d: int, count: int, half: int) -> Array:
    return normal_points(d, count, 1000 * d + half).astype(np.float32)


def normal_points(d: int, count: int, scramble: int) -> Array:
    from scipy.stats import qmc  # slow to import, and needed only here

    return ndtri(qmc.Sobol(d, rng=scramble).random(count) + 2.0**-31).T.copy()
