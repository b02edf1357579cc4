use godot::classes::{BoxShape3D, CollisionShape3D, RigidBody3D, StaticBody3D};

use gdextest::prelude::*;

fn add_box(mut body: Gd<Node3D>, position: Vector3, size: f32) {
    let (mut collider, mut shape) = (CollisionShape3D::new_alloc(), BoxShape3D::new_gd());
    shape.set_size(Vector3::splat(size));
    collider.set_shape(&shape);
    body.set_position(position);
    body.add_child(&collider);
}

#[gdextest::test(cases((4), (7), (10), (13)))]
async fn tumble(ctx: &TestContext, count: u8) {
    let random = || godot::global::randf_range(-20.0, 20.0) as f32;
    add_box(
        ctx.add_child(StaticBody3D::new_alloc()).upcast(),
        Vector3::DOWN * 51.0,
        100.0,
    );
    let mut bodies: Vec<_> = (0..count)
        .map(|_| ctx.add_child(RigidBody3D::new_alloc()))
        .collect();
    for (height, body) in (0_u8..).zip(&bodies) {
        add_box(
            body.clone().upcast(),
            Vector3::UP * 1.1 * f32::from(height),
            1.0,
        );
    }
    for _ in 0..120 {
        bodies
            .iter_mut()
            .for_each(|body| body.apply_central_force(Vector3::new(random(), random(), random())));
        ctx.physics_frames(1).await;
    }
    let space = bodies[0]
        .get_world_3d()
        .unwrap()
        .get_direct_space_state()
        .unwrap();
    let bits: Vec<_> = bodies
        .iter()
        .map(|body| body.get_position().to_array().map(f32::to_bits))
        .collect();
    println!("positions {} {bits:?}", space.get_class());
}
