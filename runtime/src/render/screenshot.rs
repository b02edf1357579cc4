//! Takes screenshots, and has the runner compare them.

use gdextest_protocol::failure::Failure;
use gdextest_protocol::picture::{Picture, ScreenshotCheck, Tolerance};
use gdextest_protocol::wire::Message;
use godot::classes::rendering_server::ViewportUpdateMode;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{
    Engine, Image, RenderingServer, SubViewport, SubViewportContainer, Viewport, Window,
};
use godot::prelude::*;

use super::pixels::{self, Pixels};
use crate::objects::{self, Refused};
use crate::{link, record, scene};

/// A screenshot of the frame that is under way.
pub struct Screenshot {
    viewport: u64,
    /// It is empty until the frame has been drawn.
    pub image: Gd<Image>,
    frames_drawn: i32,
    /// For a viewport that the engine draws only while something shows it: its own mode of updating.
    forced: Option<(Rid, ViewportUpdateMode)>,
}

impl Screenshot {
    /// An id of 0 is for the game's window.
    pub fn ask(viewport: u64) -> Result<Self, Refused> {
        if !super::is_on() {
            return Err("the headless engine draws nothing, so there is no screenshot: tag the test `render`".to_owned());
        }
        let id = if viewport == 0 {
            objects::id(&scene::root())
        } else {
            viewport
        };
        let viewport = find(id)?;
        let (mut server, rid) = (RenderingServer::singleton(), viewport.get_viewport_rid());
        let mode = server.viewport_get_update_mode(rid);
        let forced = (viewport.try_cast())
            .is_ok_and(|viewport| waits_to_be_shown(&viewport))
            .then_some((rid, mode));
        if forced.is_some() {
            server.viewport_set_update_mode(rid, ViewportUpdateMode::ALWAYS);
        }
        Ok(Self {
            viewport: id,
            image: Image::new_gd(),
            frames_drawn: Engine::singleton().get_frames_drawn(),
            forced,
        })
    }

    pub fn is_taken(&self) -> bool {
        !self.image.is_empty()
    }

    /// Whether the engine has left the frame out, as it does in low-processor mode.
    pub fn lacks_frame(&self) -> bool {
        !self.is_taken() && Engine::singleton().get_frames_drawn() == self.frames_drawn
    }

    /// For after the frame has been drawn.
    pub fn take(&mut self) -> Result<(), Refused> {
        self.end_forcing();
        let viewport = find(self.viewport)?;
        let drawn = pixels::of_viewport(&viewport).ok_or("the viewport has no image")?;
        let is_off = |viewport: Gd<SubViewport>| {
            viewport.get_update_mode() == UpdateMode::DISABLED && !waits_to_be_shown(&viewport)
        };
        if viewport.try_cast().is_ok_and(is_off) && pixels::is_blank(&drawn) {
            return Err("the viewport's updates are disabled, and it has drawn nothing".to_owned());
        }
        self.image.copy_from(&drawn);
        Ok(())
    }

    fn end_forcing(&mut self) {
        let mut server = RenderingServer::singleton();
        if let Some((rid, mode)) = self.forced.take()
            && let Ok(viewport) = objects::find::<SubViewport>(self.viewport)
            // The game may have chosen another mode since.
            && viewport.get_update_mode().ord() == mode.ord()
        {
            server.viewport_set_update_mode(rid, mode);
        }
    }
}

impl Drop for Screenshot {
    fn drop(&mut self) {
        self.end_forcing();
    }
}

fn waits_to_be_shown(viewport: &Gd<SubViewport>) -> bool {
    // A container switches its viewport off while it is hidden.
    let container = viewport
        .get_parent()
        .and_then(|parent| parent.try_cast::<SubViewportContainer>().ok());
    [UpdateMode::WHEN_VISIBLE, UpdateMode::WHEN_PARENT_VISIBLE]
        .contains(&viewport.get_update_mode())
        || container.is_some_and(|container| !container.is_visible_in_tree())
}

/// Any other would give a blank or an old picture.
fn find(id: u64) -> Result<Gd<Viewport>, Refused> {
    let viewport = objects::find::<Viewport>(id)?;
    let is_hidden = viewport
        .clone()
        .try_cast::<Window>()
        .is_ok_and(|window| !window.is_visible());
    if !viewport.is_inside_tree() || is_hidden {
        return Err(format!(
            "the {} is hidden or outside the tree, so it draws nothing",
            viewport.get_class()
        ));
    }
    Ok(viewport)
}

/// The runner reports the failure, if there is one, at `place`. `test` is the running one's id and file.
pub fn check(
    test: Option<&(String, String)>,
    place: Failure,
    image: u64,
    name: String,
    tolerance: Tolerance,
) -> Result<(), Refused> {
    let (id, file) = test.ok_or("only a test can compare a screenshot")?;
    if image == 0 {
        return Err("the image is null".to_owned());
    }
    let image = Pixels::of(&objects::find::<Image>(image)?)?.hand_over()?;
    let check = ScreenshotCheck {
        place,
        serial: record::begin_outside_check(),
        test_id: id.clone(),
        test_file: file.clone(),
        name,
        image,
        tolerance,
        renderer: super::name(),
    };
    link::send_now(Message::Picture(Picture::Check(check.into())));
    Ok(())
}
