//! Points and directions in space. The x axis points right, y up, and z at the viewer.

pub(crate) type Vector = [f64; 3];

pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// `a` and so many `times` of `b`.
pub(crate) fn add(a: Vector, b: Vector, times: f64) -> Vector {
    [a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]]
}

pub(crate) fn scaled(a: Vector, times: f64) -> Vector {
    add([0.0; 3], a, times)
}

pub(crate) fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

pub(crate) fn unit(a: Vector) -> Vector {
    scaled(a, 1.0 / length(a))
}

/// The part of `a` that is square to the unit vector `axis`.
pub(crate) fn across(a: Vector, axis: Vector) -> Vector {
    add(a, axis, -dot(a, axis))
}

pub(crate) fn mean(points: impl ExactSizeIterator<Item = Vector>) -> Vector {
    let share = 1.0 / points.len() as f64;
    points.fold([0.0; 3], |sum, point| add(sum, point, share))
}

/// `a`, turned clockwise as seen from the tip of the unit vector `axis`.
pub(crate) fn turned(a: Vector, axis: Vector, radians: f64) -> Vector {
    let moved = add(a, across(a, axis), radians.cos() - 1.0);
    add(moved, cross(a, axis), radians.sin())
}
