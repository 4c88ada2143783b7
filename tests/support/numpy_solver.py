"""A slow reference solver for the full equation, written from docs/method.md. It agrees to round-off."""

import numpy as np


def harmonic(a, b):
    return np.divide(2 * a * b, a + b, out=np.zeros_like(a), where=a + b > 0)


def koren(far, upwind, downwind):
    behind, ahead = upwind - far, downwind - upwind
    ratio = np.divide(ahead, behind, out=np.zeros_like(behind), where=behind != 0)
    return upwind + behind / 2 * np.maximum(0, np.minimum(np.minimum(2 * ratio, (1 + 2 * ratio) / 3), 2))


class Solver:
    """Arrays are indexed [x, y] or [x, y, z]. Functions take the coordinates, and those of walls also t."""

    def __init__(self, cells, size, k, c, q, decay, velocity, walls):
        self.h = np.divide(size, cells)
        self.edges = [np.arange(n + 1) * h for n, h in zip(cells, self.h, strict=True)]
        self.centres = self.points()
        self.k, self.c, self.q, self.decay = (
            f(*self.centres) + 0 * self.centres[0] for f in (k, c, q, decay)
        )
        self.velocity, self.walls = velocity, walls

    def points(self, face_axis=None):
        lines = [e if axis == face_axis else (e[1:] + e[:-1]) / 2 for axis, e in enumerate(self.edges)]
        return np.meshgrid(*lines, indexing="ij")

    def at_wall(self, axis, side, u, k, t):
        """Returns the ghost-cell value, and the value that flow entering through this wall carries."""
        position = [np.take(p, -side, axis) for p in self.points(axis)]
        kind, *data = self.walls[axis][side]
        first, *others = (f(*position, t) + 0 * u for f in data)
        if kind == "value":
            return 2 * first - u, first
        if kind == "flux":
            return u + first * self.h[axis] / k, u
        surface = (2 * k / self.h[axis] * u + first * others[0]) / (2 * k / self.h[axis] + first)
        return 2 * surface - u, u

    def fluxes(self, axis, u, t):
        """Returns the flux through every face normal to `axis`, with that axis moved to the front."""
        mode = "edge" if axis in self.walls else "wrap"
        u, k, c = (
            np.pad(np.moveaxis(a, axis, 0), [(2, 2)] + [(0, 0)] * (a.ndim - 1), mode)
            for a in (u, self.k, self.c)
        )
        points = self.points(axis)
        v = np.moveaxis(self.velocity[axis](*points) + 0 * points[0], axis, 0)
        if axis in self.walls:
            u[1], lower_inflow = self.at_wall(axis, 0, u[2], k[2], t)
            u[-2], upper_inflow = self.at_wall(axis, 1, u[-3], k[-3], t)
        else:
            v[-1] = v[0]
        carried = np.where(v > 0, koren(u[:-3], u[1:-2], u[2:-1]), koren(u[3:], u[2:-1], u[1:-2]))
        if axis in self.walls:
            carried[0] = np.where(v[0] > 0, lower_inflow, u[2])
            carried[-1] = np.where(v[-1] < 0, upper_inflow, u[-3])
        conducted = harmonic(k[1:-2], k[2:-1]) * (u[1:-2] - u[2:-1]) / self.h[axis]
        return conducted + harmonic(c[1:-2], c[2:-1]) * v * carried

    def rate(self, u, t):
        net = sum(np.moveaxis(-np.diff(self.fluxes(a, u, t), axis=0), 0, a) / h for a, h in enumerate(self.h))
        return (net + self.q) / self.c - self.decay * u

    def euler(self, u, t, dt):
        return u + dt * self.rate(u, t + dt / 2)

    def rk3(self, u, t, dt):
        second = 3 / 4 * u + self.euler(self.euler(u, t, dt), t, dt) / 4
        return u / 3 + 2 / 3 * self.euler(second, t, dt)

    def rkl2(self, u, t, dt, stages):
        """The recurrence as Meyer, Balsara and Aslam (2014) publish it, for time-independent walls."""
        b = [1 / 3, 1 / 3] + [(j * j + j - 2) / (2 * j * (j + 1)) for j in range(2, stages + 1)]
        w = 4 / (stages**2 + stages - 2)
        first = dt * self.rate(u, t)
        older, old = u, u + b[1] * w * first
        for j in range(2, stages + 1):
            mu, nu = (2 * j - 1) / j * b[j] / b[j - 1], -(j - 1) / j * b[j] / b[j - 2]
            change = mu * w * (dt * self.rate(old, t) - (1 - b[j - 1]) * first)
            older, old = old, mu * old + nu * older + (1 - mu - nu) * u + change
        return old
