"""Triangles to grey pixels, compiled. It needs no screen and no graphics card.

The view is parallel. Each light casts a shadow through a depth map of its own, so that many lights
together darken folds and hollows as the sky does.
"""

import math

import numpy as np
from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy")
FAR = -1e9


@compiled
def corner_normals(vertices: np.ndarray, faces: np.ndarray, crease: float) -> np.ndarray:
    """[face, corner, xyz]: the mean of the faces there whose cosine with this one exceeds `crease`.

    A `crease` of 0 smooths everything, and needs faces that all wind one way.
    """
    flat, unit = np.empty((len(faces), 3)), np.empty((len(faces), 3))
    first = np.zeros(len(vertices) + 1, np.int64)
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        for k in range(3):
            i, j = (k + 1) % 3, (k + 2) % 3
            flat[f, k] = (vertices[b, i] - vertices[a, i]) * (vertices[c, j] - vertices[a, j]) - (
                vertices[b, j] - vertices[a, j]
            ) * (vertices[c, i] - vertices[a, i])
            first[faces[f, k] + 1] += 1
        length = math.sqrt(flat[f, 0] ** 2 + flat[f, 1] ** 2 + flat[f, 2] ** 2) + 1e-30
        for k in range(3):
            unit[f, k] = flat[f, k] / length
    first = np.cumsum(first)
    around, filled = np.empty(faces.size, np.int64), first.copy()
    for f in range(len(faces)):
        for k in range(3):
            around[filled[faces[f, k]]] = f
            filled[faces[f, k]] += 1
    normals = np.zeros((len(faces), 3, 3))
    for f in range(len(faces)):
        for corner in range(3):
            x = y = z = 0.0
            for at in range(first[faces[f, corner]], first[faces[f, corner] + 1]):
                g = around[at]
                cos = unit[f, 0] * unit[g, 0] + unit[f, 1] * unit[g, 1] + unit[f, 2] * unit[g, 2]
                way = 1.0 if crease == 0 or cos > crease else -1.0 if cos < -crease else 0.0
                x, y, z = x + way * flat[g, 0], y + way * flat[g, 1], z + way * flat[g, 2]
            length = math.sqrt(x * x + y * y + z * z) + 1e-30
            normals[f, corner] = x / length, y / length, z / length
    return normals


@compiled
def rasterise(points: np.ndarray, faces: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's nearest depth and its face, or −1. Points are in pixels, with z to the eye."""
    depth, seen = np.full((size, size), FAR, np.float32), np.full((size, size), -1, np.int32)
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        ax, ay, az = points[a, 0], points[a, 1], points[a, 2]
        bx, by, bz = points[b, 0] - ax, points[b, 1] - ay, points[b, 2] - az
        cx, cy, cz = points[c, 0] - ax, points[c, 1] - ay, points[c, 2] - az
        area = bx * cy - by * cx
        if area == 0:
            continue
        bx_, by_, cx_, cy_ = bx / area, by / area, cx / area, cy / area
        left = max(math.ceil(ax + min(0, bx, cx) - 0.5), 0)
        right = min(math.floor(ax + max(0, bx, cx) - 0.5), size - 1)
        bottom = max(math.ceil(ay + min(0, by, cy) - 0.5), 0)
        top = min(math.floor(ay + max(0, by, cy) - 0.5), size - 1)
        for row in range(bottom, top + 1):
            y = row + 0.5 - ay
            for column in range(left, right + 1):
                x = column + 0.5 - ax
                u, v = x * cy_ - y * cx_, y * bx_ - x * by_
                z = az + u * bz + v * cz
                if min(u, v, 1 - u - v) >= -1e-9 and z > depth[row, column]:
                    depth[row, column], seen[row, column] = z, f
    return depth, seen


@compiled
def surface(
    points: np.ndarray, faces: np.ndarray, normals: np.ndarray, depth: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """Of the covered pixels, in order: rows of x, y and z, and of the normal toward the eye."""
    found, count = np.empty((6, (seen >= 0).sum()), np.float32), 0
    for row in range(len(seen)):
        for column in range(len(seen)):
            f = seen[row, column]
            if f < 0:
                continue
            a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
            x, y = column + 0.5 - points[a, 0], row + 0.5 - points[a, 1]
            bx, by = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
            cx, cy = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1]
            area = bx * cy - by * cx
            u, v = (x * cy - y * cx) / area, (y * bx - x * by) / area
            nx = (1 - u - v) * normals[f, 0, 0] + u * normals[f, 1, 0] + v * normals[f, 2, 0]
            ny = (1 - u - v) * normals[f, 0, 1] + u * normals[f, 1, 1] + v * normals[f, 2, 1]
            nz = (1 - u - v) * normals[f, 0, 2] + u * normals[f, 1, 2] + v * normals[f, 2, 2]
            scale = math.copysign(1 / (math.sqrt(nx * nx + ny * ny + nz * nz) + 1e-30), area)
            found[0, count], found[1, count] = column + 0.5, row + 0.5
            found[2, count] = depth[row, column]
            found[3, count], found[4, count], found[5, count] = nx * scale, ny * scale, nz * scale
            count += 1
    return found


@compiled
def shine(
    found: np.ndarray, view: np.ndarray, shadow: np.ndarray, power: float, light: np.ndarray
) -> None:
    """Add one light. `view` is 3×4, from a pixel's place to the light's own map of depths."""
    scale = math.sqrt(view[2, 0] ** 2 + view[2, 1] ** 2 + view[2, 2] ** 2)
    lift, last = 1.5 / scale, len(shadow) - 1.001  # off the surface, which would shade itself
    for i in range(len(light)):
        cos = (
            found[3, i] * view[2, 0] + found[4, i] * view[2, 1] + found[5, i] * view[2, 2]
        ) / scale
        if cos <= 0:
            continue
        x, y = found[0, i] + lift * found[3, i], found[1, i] + lift * found[4, i]
        z = found[2, i] + lift * found[5, i]
        u = min(max(view[0, 0] * x + view[0, 1] * y + view[0, 2] * z + view[0, 3] - 0.5, 0), last)
        v = min(max(view[1, 0] * x + view[1, 1] * y + view[1, 2] * z + view[1, 3] - 0.5, 0), last)
        w = view[2, 0] * x + view[2, 1] * y + view[2, 2] * z + view[2, 3] + 0.5
        column, row = int(u), int(v)
        u, v = u - column, v - row
        below = (1 - u) * (w > shadow[row, column]) + u * (w > shadow[row, column + 1])
        above = (1 - u) * (w > shadow[row + 1, column]) + u * (w > shadow[row + 1, column + 1])
        light[i] += power * cos * ((1 - v) * below + v * above)
