//! Imports that fail, and importers in a library.

use crate::projects::{godot_project, image};
use crate::sandbox::Sandbox;

#[test]
fn a_failed_import_is_reported_and_tried_again_until_it_is_mended() {
    let mut project = godot_project("");
    project.write("godot/good.svg", image(11));
    project.write("godot/bad.svg", "no image");
    project
        .set("PUPPET_LOAD", "res://good.svg")
        .set("PUPPET_CALL", "get_width");
    let reports = |project: &Sandbox| {
        let ran = project
            .test("resources")
            .exits(0)
            .says("could not import 1 asset");
        ran.says("again: res://bad.svg")
            .says("ERROR: Error importing 'res://bad.svg'");
    };
    reports(&project);
    reports(&project);

    // As the user's own editor leaves it.
    let sidecar = project.read("build/gdextest/project/bad.svg.import");
    assert!(sidecar.contains("valid=false"));
    project.write("godot/bad.svg.import", sidecar);
    project.write("godot/bad.svg", image(22));
    let ran = project
        .set("PUPPET_LOAD", "res://bad.svg")
        .test("resources");
    assert_eq!(
        ran.exits(0)
            .never_says("could not import")
            .output("show.resources"),
        "22"
    );
    project.test("resources").exits(0).never_says("importing");
}

/// Each plugin marks what it imports with `MARK`.
const PLUGINS: &str = r#"
use godot::classes::*;
#[derive(GodotClass)] #[class(tool, init, base = EditorImportPlugin)] struct NumberImporter {}
#[godot_api] impl IEditorImportPlugin for NumberImporter {
    fn get_importer_name(&self) -> GString { "number".into() }
    fn get_visible_name(&self) -> GString { "number".into() }
    fn get_recognized_extensions(&self) -> PackedStringArray { [GString::from("txt")].into_iter().collect() }
    fn get_save_extension(&self) -> GString { "tres".into() }
    fn get_resource_type(&self) -> GString { "Resource".into() }
    fn get_preset_count(&self) -> i32 { 0 }
    fn get_preset_name(&self, _: i32) -> GString { "".into() }
    fn get_import_options(&self, _: GString, _: i32) -> Array<AnyDictionary> { Array::new() }
    fn can_import_threaded(&self) -> bool { false }
    fn import(&mut self, _: GString, to: GString, _: VarDictionary, _: Array<GString>, _: Array<GString>) -> godot::global::Error {
        let mut made = Resource::new_gd();
        made.set_meta("mark", &MARK.to_variant());
        ResourceSaver::singleton().save_ex(&made).path(&format!("{to}.tres")).done()
    }
}
#[derive(GodotClass)] #[class(tool, init, base = EditorPlugin)] struct Plugin { base: Base<EditorPlugin> }
#[godot_api] impl IEditorPlugin for Plugin {
    fn enter_tree(&mut self) {
        self.base_mut().add_import_plugin(&NumberImporter::new_gd());
        // SCENES
    }
}
"#;

const SCENE_PLUGIN: &str = r#"
#[derive(GodotClass)] #[class(tool, init, base = EditorScenePostImportPlugin)] struct SceneMarker {}
#[godot_api] impl IEditorScenePostImportPlugin for SceneMarker {
    fn post_process(&mut self, scene: Option<Gd<Node>>) { scene.unwrap().set_meta("mark", &MARK.to_variant()); }
}
"#;

const SHOW_MARKS: &str = r#"
#[gdextest::test] fn marks() {
    let mark = |object: Gd<Object>| if object.has_meta("mark") { object.get_meta("mark").to::<i64>() } else { 0 };
    let text = godot::classes::ResourceLoader::singleton().exists("res://a.txt").then(|| mark(load::<Resource>("res://a.txt").upcast()));
    let scene = load::<PackedScene>("res://b.gltf").instantiate().unwrap();
    godot_print!("{text:?} {}", mark(scene.clone().upcast()));
    scene.free();
}
"#;

#[test]
fn assets_follow_the_librarys_importers_and_nothing_else_in_it() {
    let project = Sandbox::with_tests("importing", "");
    project.configure("fixture.project = \"godot\"");
    let strict = "[debug]\ngdscript/warnings/untyped_declaration=2\ngdscript/warnings/return_value_discarded=2\n";
    project.write("godot/project.godot", strict);
    project.write(
        "godot/b.gltf",
        r#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"name":"n"}]}"#,
    );
    let run = |mark: i64, plugins: &str| {
        project.write_tests(&format!("const MARK: i64 = {mark};{plugins}{SHOW_MARKS}"));
        let ran = project.test("").exits(0);
        let imported = ran.stderr.contains("importing the project's");
        (ran.output("tests.marks").to_owned(), imported)
    };
    assert_eq!(run(1, ""), ("None 0".into(), true));
    project.write(
        "godot/b.gltf.import",
        project.read("build/gdextest/project/b.gltf.import"),
    );
    assert_eq!(run(1, PLUGINS).0, "None 0");
    // The only asset is a built-in importer's.
    assert_eq!(run(2, PLUGINS), ("None 0".into(), false));
    project.write("godot/a.txt", "");
    assert_eq!(run(2, "").0, "None 0");
    assert_eq!(run(3, ""), ("None 0".into(), false));

    assert_eq!(run(3, PLUGINS), ("Some(3) 0".into(), true));
    assert_eq!(run(4, PLUGINS), ("Some(4) 0".into(), true));
    project
        .test("")
        .exits(0)
        .never_says("importing the project's");
    let add = "self.base_mut().add_scene_post_import_plugin(&SceneMarker::new_gd());";
    let both = PLUGINS.replace("// SCENES", add) + SCENE_PLUGIN;
    assert_eq!(run(5, &both), ("Some(5) 5".into(), true));
    assert_eq!(run(5, ""), ("None 0".into(), true));
}
