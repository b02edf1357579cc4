//! Where in the window a Control can be pointed at, or why it cannot.

use godot::classes::{CanvasItem, Control, SubViewportContainer, Viewport, Window};
use godot::prelude::*;

use crate::objects::{self, Refused};
use crate::scene;

/// The rectangle of a Control or of a viewport.
struct Area {
    node: Gd<Node>,
    rect: Rect2,
    to_window: Transform2D,
}

impl Area {
    fn of_control(control: &Gd<Control>, viewport: &Gd<Viewport>) -> Self {
        Self {
            node: control.clone().upcast(),
            rect: Rect2::new(Vector2::ZERO, control.get_size()),
            to_window: viewport.get_screen_transform() * control.get_global_transform_with_canvas(),
        }
    }

    fn of_viewport(viewport: &Gd<Viewport>) -> Self {
        Self {
            node: viewport.clone().upcast(),
            rect: viewport.get_visible_rect(),
            to_window: viewport.get_screen_transform(),
        }
    }

    fn bounds(&self) -> Rect2 {
        self.to_window * self.rect
    }

    fn contains(&self, point: Vector2) -> bool {
        self.to_window.determinant() != 0.0
            && (self.rect).contains_point(self.to_window.affine_inverse() * point)
    }

    /// In the root viewport, as a test gives positions.
    fn corners(&self) -> String {
        let bounds = scene::root().get_final_transform().affine_inverse() * self.bounds();
        let [start, end] =
            [bounds.position, bounds.end()].map(|corner| corner.round().to_vector2i());
        format!("{start} to {end}")
    }
}

fn name(node: &Gd<Node>) -> String {
    match node.is_inside_tree() {
        true => format!("the {} `{}`", node.get_class(), node.get_path()),
        false => format!("the {}", node.get_class()),
    }
}

/// The middle of the Control, or else the middle of the part of it that shows.
pub fn point_in(id: u64) -> Result<Vector2, Refused> {
    let control = objects::find::<Control>(id)?;
    let refuse = |reason: String| format!("{} {reason}", name(&control.clone().upcast()));
    let (viewports, clips) = surroundings(&control).map_err(refuse)?;
    let own = Area::of_control(&control, &viewports[0]);
    let clips = clips
        .iter()
        .map(|(clip, viewport)| Area::of_control(clip, viewport));
    let limits: Vec<Area> = clips
        .chain(viewports.iter().map(Area::of_viewport))
        .collect();
    let hiding = |point| limits.iter().find(|limit| !limit.contains(point));

    let middle = own.to_window * own.rect.center();
    let Some(hides_middle) = hiding(middle) else {
        return Ok(middle);
    };
    let shown = (limits.iter()).try_fold(own.bounds(), |shown, limit| {
        shown
            .intersect(limit.bounds())
            .filter(|part| part.has_area())
            .ok_or(limit)
    });
    let limit = match shown.map(|part| part.center()) {
        Ok(point) if own.contains(point) && hiding(point).is_none() => return Ok(point),
        Ok(_) => hides_middle,
        Err(limit) => limit,
    };
    let (what, by) = match limit.node.is_class("Control") {
        true => ("scrolled or clipped out of sight", name(&limit.node)),
        false if limit.node == scene::root().upcast() => {
            ("off the screen", "the screen".to_owned())
        }
        false => ("outside its viewport", name(&limit.node)),
    };
    Err(refuse(format!(
        "is {what}: it covers {}, and {by} shows {}",
        own.corners(),
        limit.corners()
    )))
}

/// A Control that cuts off what is inside it, and its viewport.
type Clip = (Gd<Control>, Gd<Viewport>);

/// The viewports from the Control's own to the root, and the Controls that clip it on that way.
fn surroundings(control: &Gd<Control>) -> Result<(Vec<Gd<Viewport>>, Vec<Clip>), Refused> {
    let (mut viewports, mut clips) = (Vec::new(), Vec::new());
    let mut inner: Gd<Node> = control.clone().upcast();
    loop {
        let viewport = match inner.clone().try_cast::<Control>() {
            Ok(control) => {
                let viewport = (control.get_viewport())
                    .filter(|_| control.is_visible_in_tree())
                    .ok_or("is hidden or outside the tree")?;
                clips.extend(clipping_parents(control).map(|clip| (clip, viewport.clone())));
                viewport
            }
            Err(window) => embedder(&window).ok_or_else(|| {
                format!(
                    "is in {}, which is a window of the system's; input goes to the main window and \
                     to those that it embeds",
                    name(&window)
                )
            })?,
        };
        viewports.push(viewport.clone());
        let Some(parent) = viewport.get_parent() else {
            return Ok((viewports, clips));
        };
        inner = if viewport.clone().try_cast::<Window>().is_ok() {
            viewport.upcast()
        } else {
            let container = parent.try_cast::<SubViewportContainer>().map_err(|_| {
                format!(
                    "is in {}, which no SubViewportContainer shows, so only the game knows where it \
                     is on the screen; give that position",
                    name(&viewport.clone().upcast())
                )
            })?;
            container.upcast()
        };
    }
}

fn clipping_parents(control: Gd<Control>) -> impl Iterator<Item = Gd<Control>> {
    let parent_item = |item: &Gd<CanvasItem>| {
        let parent = item.get_parent().filter(|_| !item.is_set_as_top_level());
        parent?.try_cast::<CanvasItem>().ok()
    };
    std::iter::successors(parent_item(&control.upcast()), parent_item)
        .flat_map(Gd::try_cast::<Control>)
        .filter(|parent| parent.clone().is_clipping_contents())
}

fn embedder(window: &Gd<Node>) -> Option<Gd<Viewport>> {
    let is_embedded = window.clone().try_cast::<Window>().ok()?.is_embedded();
    let outer = |node: &Gd<Node>| node.get_parent()?.get_viewport();
    std::iter::successors(outer(window), |viewport| outer(&viewport.clone().upcast()))
        .find(|viewport| is_embedded && viewport.is_embedding_subwindows())
}
