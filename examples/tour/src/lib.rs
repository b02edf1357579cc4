use godot::prelude::*;
struct Tour;
#[gdextension]
unsafe impl ExtensionLibrary for Tour {}
#[cfg(feature = "gdextest")]
mod tests {
    use gdextest::prelude::*;
    #[gdextest::test(tags(integration), timeout = "5s")]
    async fn frames_advance(ctx: &TestContext) {
        let node = ctx.add_child(Node2D::new_alloc());
        ctx.frames(2).await;
        expect!(node.is_inside_tree());
    }
}
