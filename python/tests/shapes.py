import numpy as np

SQUARE = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
HALVES = np.array([[0, 1, 2], [0, 2, 3]])
CUBE = np.array([[x, y, z] for x in (-1.0, 1) for y in (-1, 1) for z in (-1, 1)])
SIDES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
CUBE_FACES = np.array(SIDES)[:, HALVES].reshape(-1, 3)


def touching(centres, radii, margin=0.0):
    """By brute force, on the numbers as a scene rounds them."""
    centres, radii = (np.float32(own).astype(float) for own in (centres, radii))
    radii = np.broadcast_to(radii, len(centres))
    squared = ((centres[:, None] - centres) ** 2).sum(axis=2)
    return np.argwhere(np.triu(squared <= (radii[:, None] + radii + np.float32(margin)) ** 2, 1))


def sorted_rows(*columns):
    rows = np.column_stack(columns)
    return rows[np.lexsort(rows.T[::-1])]
