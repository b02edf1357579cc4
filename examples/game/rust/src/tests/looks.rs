use gdextest::prelude::*;
use godot::classes::rendering_device::{ShaderStage, UniformType};
use godot::classes::{RdShaderSource, RdUniform, RenderingServer};

use super::player_on_the_ground;

#[gdextest::test(tags(render))]
async fn the_level_starts_with_a_coin(ctx: &TestContext) {
    player_on_the_ground(ctx).await;
    let image = ctx.screenshot().await;
    expect_screenshot!(image, "level");
}

#[gdextest::test(tags(render))]
async fn a_collected_coin_is_gone(ctx: &TestContext) {
    let player = player_on_the_ground(ctx).await;
    ctx.input().press_key(Key::D);
    ctx.signal(&player, "collected").await;
    ctx.seconds(0.25).await;
    let around_the_player = Rect2i::from_components(262, 280, 80, 20);
    let image = ctx.screenshot().await;
    expect_screenshot!(image, "collected", tolerance = 8, mask = around_the_player);
}

const DOUBLE: &str = "#version 450
layout(local_size_x = 4) in;
layout(binding = 0, std430) buffer Coins { int values[]; };
void main() { values[gl_GlobalInvocationID.x] *= 2; }";

#[gdextest::test(tags(render))]
fn a_compute_shader_doubles_the_coins(ctx: &TestContext) {
    let device = RenderingServer::singleton().create_local_rendering_device();
    let mut device = ctx.autofree(device.unwrap());
    let mut source = RdShaderSource::new_gd();
    source.set_stage_source(ShaderStage::COMPUTE, DOUBLE);
    let compiled = device.shader_compile_spirv_from_source(&source).unwrap();
    let shader = device.shader_create_from_spirv(&compiled);
    let coins = PackedInt32Array::from([1, 5, 10, 25]).to_byte_array();
    let buffer = device.storage_buffer_create_ex(16).data(&coins).done();
    let mut uniform = RdUniform::new_gd();
    uniform.set_uniform_type(UniformType::STORAGE_BUFFER);
    uniform.add_id(buffer);
    let uniforms = device.uniform_set_create(&array![&uniform], shader, 0);
    let pipeline = device.compute_pipeline_create(shader);

    let list = device.compute_list_begin();
    device.compute_list_bind_compute_pipeline(list, pipeline);
    device.compute_list_bind_uniform_set(list, uniforms, 0);
    device.compute_list_dispatch(list, 1, 1, 1);
    device.compute_list_end();
    device.submit();
    device.sync();

    let doubled = device.buffer_get_data(buffer).to_int32_array();
    expect_eq!(doubled.as_slice(), [2, 10, 20, 50]);
    device.free_rid(buffer);
    device.free_rid(shader);
}
