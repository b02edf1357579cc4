// The live scene tree. Needs godot-cpp.
#pragma once

#include "gdextest/context.h"

#ifdef GDEXTEST_ENABLED

#include <godot_cpp/classes/node.hpp>

// A build profile may leave these out of godot-cpp.
#if __has_include(<godot_cpp/classes/window.hpp>)
#include <godot_cpp/classes/window.hpp>
#endif
#if __has_include(<godot_cpp/classes/scene_tree.hpp>)
#include <godot_cpp/classes/scene_tree.hpp>
#define GDEXTEST_SCENE_TREE_
#endif

namespace gdextest {

// A node under the root that lasts for the whole run. Null for a context that a test made itself.
inline godot::Node *engine_node(const TestContext &ctx) { return static_cast<godot::Node *>(ctx.engine_handle()); }

#ifdef GDEXTEST_SCENE_TREE_
inline godot::SceneTree *engine_tree(const TestContext &ctx) { return engine_node(ctx) ? engine_node(ctx)->get_tree() : nullptr; }
#endif

namespace detail {
void add_child(const TestContext &ctx, godot::Node *node, Here here);
}

// Adds the node under the root, and frees it at teardown.
template <class T> T *add_child(const TestContext &ctx, T *node, Here here = Here()) {
    detail::add_child(ctx, node, here);
    return node;
}

// Instances a scene outside the tree, and frees it at teardown.
godot::Node *instantiate(const TestContext &ctx, const godot::String &path, Here here = Here());

// Instances a scene and makes it the tree's current scene, under its own name.
godot::Node *mount_scene(const TestContext &ctx, const godot::String &path, Here here = Here());

} // namespace gdextest

#endif
