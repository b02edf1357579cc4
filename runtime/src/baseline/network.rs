//! The tree's multiplayer API and its peer.

use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::{MultiplayerApi, MultiplayerPeer};
use godot::prelude::*;

use super::properties::Properties;
use super::{Change, Part};
use crate::scene;

pub struct Network {
    api: Option<Gd<MultiplayerApi>>,
    peer: Option<Gd<MultiplayerPeer>>,
    properties: Properties,
}

fn read() -> (Option<Gd<MultiplayerApi>>, Option<Gd<MultiplayerPeer>>) {
    let api = scene::tree().get_multiplayer();
    let peer = api.as_ref().and_then(|api| api.get_multiplayer_peer());
    (api, peer)
}

fn is_open(peer: &Gd<MultiplayerPeer>) -> bool {
    peer.get_connection_status() != ConnectionStatus::DISCONNECTED
}

impl Network {
    pub fn take() -> Self {
        let (api, peer) = read();
        Self {
            properties: Properties::of(api.clone().map(Gd::upcast)),
            api,
            peer,
        }
    }
}

impl Part for Network {
    fn restore(&mut self) -> Change {
        let (api, peer) = read();
        if self.peer.as_ref().is_some_and(|own| !is_open(own)) {
            return Change::Lasting;
        }
        let differs = api != self.api || peer != self.peer;
        if let Some(own) = self.api.as_mut().filter(|_| differs) {
            if api.as_ref() != Some(own) {
                scene::tree().set_multiplayer(&*own);
            }
            own.set_multiplayer_peer(self.peer.as_ref());
        }
        // It gives up its port now, whoever still holds it.
        if let Some(mut peer) =
            peer.filter(|peer| Some(peer) != self.peer.as_ref() && is_open(peer))
        {
            peer.close();
        }
        Change::undone_if(differs).max(self.properties.restore())
    }
}
