"""Exact projection onto a polyhedron: a closed form for boxes, an active-set method otherwise.

The method is the dual one of Goldfarb and Idnani (1983) with an identity Hessian. It starts at
the point itself and makes violated faces active one at a time. A face that depends on the active
ones is swapped in rather than added, which is what lets duplicate and redundant rows work.
"""

import math

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Pointer, compilable, inline, unpack
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.regions.region import ROUNDING

_DEPENDENT = 1e-14  # a unit normal this close to the span of the active ones lies in it
_FREE, _ACTIVE, _IGNORED = 0.0, 1.0, 2.0


def box_data(low: Floats, high: Floats) -> Floats:
    """The `data` of `locate_in_box`."""
    return np.concatenate([[len(low)], np.column_stack([low, high]).ravel()])


def locate_in_box(data: Pointer, point: Pointer, nearest: Pointer) -> float:
    """`Geometry.locate` for bounds on single coordinates."""
    squared, worst = 0.0, -math.inf
    for j in range(int(data[0])):
        low, high = data[1 + 2 * j], data[2 + 2 * j]
        nearest[j] = min(max(point[j], low), high)
        excess = max(low - point[j], point[j] - high)
        squared += square(max(excess, 0.0))
        worst = max(worst, excess)
    return max(sqrt(squared), worst) if worst > 0 else worst


def polyhedron_data(normals: Floats, offsets: Floats) -> Floats:
    """The `data` of `locate_in_polyhedron`, for unit normals."""
    faces, size = normals.shape
    scratch = np.zeros(2 * faces + (2 * size + 5) * size)
    return np.concatenate([[faces, size], normals.ravel(), offsets, scratch])


def clashing_faces(data: Floats) -> list[int]:
    """After `locate_in_polyhedron` has returned infinity: faces that no point meets together."""
    faces, size = int(data[0]), int(data[1])
    start = 2 + faces * (size + 2)
    return np.flatnonzero(data[start : start + faces] == _ACTIVE).tolist()


@inline
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@compilable
def _split(normal: Floats, basis: Floats, count: int, along: Floats, across: Floats) -> float:
    """Split a normal into its parts along the basis and across it; return the latter's length."""
    for j in range(len(normal)):
        across[j], along[j] = normal[j], 0.0
    for _ in range(2):  # the second pass repairs what nearly parallel rows lose in the first
        for i in range(count):
            share = _dot(basis[i], across)
            along[i] += share
            for j in range(len(normal)):
                across[j] -= share * basis[i, j]
    return sqrt(_dot(across, across))


@compilable
def _extend(normal: Floats, basis: Floats, triangle: Floats, count: int, across: Floats) -> None:
    """Add one normal to the QR factors of the active normals."""
    length = _split(normal, basis, count, triangle[count], across)
    triangle[count, count] = length
    for j in range(len(normal)):
        basis[count, j] = across[j] / length


@compilable
def _shortest_step(
    normals: Floats, excess: Floats, status: Floats, work: Floats, noise: float, step: Floats
) -> bool:
    """Find the least `step` with normals·step + excess <= 0; False if there is none."""
    faces, size = normals.shape
    basis, triangle = work[:size], work[size : 2 * size]
    active, multipliers, rates, across = work[-4], work[-3], work[-2], work[-1]
    count = 0
    for _ in range(50 * (faces + size)):  # far beyond need; rounding must not make it endless
        entering, worst = -1, 8 * ROUNDING * sqrt(_dot(step, step))
        for face in range(faces):
            violation = _dot(normals[face], step) + excess[face]
            if violation > worst and status[face] == _FREE:
                entering, worst = face, violation
        if entering < 0:
            break
        gained = 0.0
        while status[entering] == _FREE:
            length = _split(normals[entering], basis, count, rates, across)
            violation = _dot(normals[entering], step) + excess[entering]
            move = violation / square(length) if length > _DEPENDENT else math.inf
            leaving, leverage = -1, 1.0
            for i in range(count - 1, -1, -1):
                for k in range(i + 1, count):
                    rates[i] -= triangle[k, i] * rates[k]
                rates[i] /= triangle[i, i]
                leverage += abs(rates[i])
                if rates[i] > _DEPENDENT and multipliers[i] / rates[i] < move:
                    move, leaving = multipliers[i] / rates[i], i
            if length <= _DEPENDENT and gained == 0 and violation <= leverage * noise:
                status[entering] = _IGNORED  # the active faces imply it, but for rounding
                break
            if move == math.inf:
                status[entering] = _ACTIVE
                for i in range(count):
                    status[int(active[i])] = _ACTIVE if rates[i] < -_DEPENDENT else _FREE
                return False
            if length > _DEPENDENT:
                for j in range(size):
                    step[j] -= move * across[j]
            for i in range(count):
                multipliers[i] = max(multipliers[i] - move * rates[i], 0.0)
            gained += move
            if leaving < 0:
                _extend(normals[entering], basis, triangle, count, across)
                active[count], multipliers[count], status[entering] = entering, gained, _ACTIVE
                count += 1
            else:
                status[int(active[leaving])] = _FREE
                count -= 1
                for i in range(leaving, count):
                    active[i], multipliers[i] = active[i + 1], multipliers[i + 1]
                    _extend(normals[int(active[i])], basis, triangle, i, across)
    return True


def locate_in_polyhedron(data: Pointer, point: Pointer, nearest: Pointer) -> float:
    """`Geometry.locate` for any polyhedron; infinity if it is empty."""
    faces, size = int(data[0]), int(data[1])
    start = 2 + faces * size
    whole = unpack(data, start + 3 * faces + (2 * size + 5) * size)
    normals = whole[2:start].reshape((faces, size))
    offsets, excess, status = whole[start : start + 3 * faces].reshape((3, faces))
    work = whole[start + 3 * faces :].reshape((2 * size + 5, size))
    x, step = unpack(point, size), work[2 * size]

    worst, magnitude = -math.inf, 0.0
    for face in range(faces):
        excess[face], status[face] = _dot(normals[face], x) - offsets[face], _FREE
        worst = max(worst, excess[face])
    for j in range(size):
        step[j] = 0.0
        magnitude += abs(x[j])
    if worst > 0:
        if not _shortest_step(normals, excess, status, work, ROUNDING * (magnitude + worst), step):
            return math.inf
        worst = max(worst, sqrt(_dot(step, step)))
    for j in range(size):
        nearest[j] = x[j] + step[j]
    return worst  # inside, the least slack is the distance to the boundary (Lemma H.1)
