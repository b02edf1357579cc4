//! Shows a script's values so that unlike ones never look alike.

use godot::global::var_to_str;
use godot::prelude::*;

/// Values longer than this are shown an element to a line, so that they can be diffed.
const ONE_LINE: usize = 80;
/// A container may hold itself.
const MAX_DEPTH: usize = 8;
const MAX_BYTES: usize = 1 << 20;

pub fn show(value: &Variant) -> String {
    let mut text = String::new();
    write(&mut text, value, 0, false);
    text
}

/// Both in the same layout.
pub fn show_for_diff(values: [&Variant; 2]) -> [String; 2] {
    let short = values.map(show);
    if short.iter().all(|text| text.len() <= ONE_LINE) {
        return short;
    }
    values.map(|value| {
        let mut text = String::new();
        write(&mut text, value, 0, true);
        text
    })
}

fn write(text: &mut String, value: &Variant, depth: usize, has_lines: bool) {
    let (open, close, items): (&str, &str, Vec<(Option<Variant>, Variant)>) = match value.get_type()
    {
        _ if depth > MAX_DEPTH || text.len() > MAX_BYTES => return *text += "...",
        VariantType::ARRAY => {
            let array = value.try_to::<AnyArray>().into_iter();
            let items = array.flat_map(|array| array.iter_shared().collect::<Vec<_>>());
            ("[", "]", items.map(|item| (None, item)).collect())
        }
        VariantType::DICTIONARY => {
            let map = value.try_to::<AnyDictionary>().into_iter();
            let entries = map.flat_map(|map| map.iter_shared().collect::<Vec<_>>());
            let mut entries: Vec<_> = entries.map(|(key, item)| (Some(key), item)).collect();
            // Their order makes no difference to equality.
            entries.sort_by_cached_key(|(key, _)| key.as_ref().map(ToString::to_string));
            ("{", "}", entries)
        }
        // The engine would write out every property of an object.
        VariantType::OBJECT | VariantType::CALLABLE | VariantType::SIGNAL | VariantType::RID => {
            return *text += &value.to_string();
        }
        VariantType::STRING if has_lines => {
            return *text += &format!("{:?}", value.to_string()).replace("\\n", "\\n\n");
        }
        VariantType::STRING => return *text += &format!("{:?}", value.to_string()),
        _ => return *text += &var_to_str(value).to_string(),
    };
    let new_line = |depth| match has_lines && !items.is_empty() {
        true => format!("\n{}", "  ".repeat(depth)),
        false => String::new(),
    };
    *text += open;
    for (index, (key, item)) in items.iter().enumerate() {
        if index > 0 && !has_lines {
            *text += ", ";
        }
        *text += &new_line(depth + 1);
        if let Some(key) = key {
            write(text, key, depth + 1, false);
            *text += ": ";
        }
        write(text, item, depth + 1, has_lines);
        *text += if has_lines { "," } else { "" };
    }
    *text += &(new_line(depth) + close);
}
