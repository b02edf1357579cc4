//! Engine objects by instance id.

use godot::obj::{Gd, GodotClass, InstanceId};

/// The runtime's answer to a request that an SDK made wrongly. The SDK ends the test with it.
pub type Refused = String;

pub fn id<T: GodotClass>(object: &Gd<T>) -> u64 {
    object.instance_id().to_i64().cast_unsigned()
}

pub fn find<T: GodotClass>(id: u64) -> Result<Gd<T>, Refused> {
    let id = InstanceId::try_from_i64(id.cast_signed())
        .filter(|id| id.lookup_validity())
        .ok_or_else(|| format!("the {} has been freed", T::class_id()))?;
    Gd::try_from_instance_id(id).map_err(|_| format!("the object is not a {}", T::class_id()))
}
