//! The values that `expect_near!` compares.

use godot::builtin::{
    Aabb, Basis, Color, Plane, Projection, Quaternion, Rect2, Transform2D, Transform3D, Vector2,
    Vector3, Vector4,
};

/// A value made of floats, each of which may differ by a tolerance.
#[diagnostic::on_unimplemented(
    message = "`expect_near!` compares floats and Godot's vectors, colours and transforms, not `{Self}`"
)]
pub trait Near {
    /// False if either side holds a NaN.
    fn is_near(&self, other: &Self, tolerance: f64) -> bool;
}

impl Near for f64 {
    fn is_near(&self, other: &Self, tolerance: f64) -> bool {
        // Equal infinities have no finite difference.
        (self == other && tolerance >= 0.0) || (self - other).abs() <= tolerance
    }
}

impl Near for f32 {
    fn is_near(&self, other: &Self, tolerance: f64) -> bool {
        f64::from(*self).is_near(&f64::from(*other), tolerance)
    }
}

impl<T: Near, const N: usize> Near for [T; N] {
    fn is_near(&self, other: &Self, tolerance: f64) -> bool {
        self.iter().zip(other).all(|(a, b)| a.is_near(b, tolerance))
    }
}

macro_rules! near_by_fields {
    ($($type:ty: $($field:ident)+;)+) => {$(
        impl Near for $type {
            fn is_near(&self, other: &Self, tolerance: f64) -> bool {
                $(self.$field.is_near(&other.$field, tolerance))&&+
            }
        }
    )+};
}

near_by_fields! {
    Vector2: x y;
    Vector3: x y z;
    Vector4: x y z w;
    Quaternion: x y z w;
    Color: r g b a;
    Rect2: position size;
    Aabb: position size;
    Plane: normal d;
    Basis: rows;
    Projection: cols;
    Transform2D: a b origin;
    Transform3D: basis origin;
}
