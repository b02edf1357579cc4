//! Shows two values that should have been equal.

use similar::{ChangeTag, TextDiff};

const SHORT: usize = 80;
const CONTEXT_LINES: usize = 2;
/// A diff's time grows with the square of its lines.
const MAX_LINES: usize = 2000;

pub fn describe(left: &str, right: &str) -> String {
    let is_short = |text: &str| text.len() <= SHORT && !text.contains('\n');
    if left == right || (is_short(left) && is_short(right)) {
        format!("   left: {left}\n  right: {right}")
    } else if left.contains('\n') || right.contains('\n') {
        by_line(left, right)
    } else {
        around_first_difference(left, right)
    }
}

fn by_line(left: &str, right: &str) -> String {
    let same = left
        .split('\n')
        .zip(right.split('\n'))
        .take_while(|(a, b)| a == b)
        .count();
    let skipped = same.saturating_sub(CONTEXT_LINES);
    let [left, right] = [left, right].map(|text| {
        text.split('\n')
            .skip(skipped)
            .take(MAX_LINES)
            .collect::<Vec<_>>()
    });
    let diff = TextDiff::from_slices(&left, &right);
    let mut lines = vec!["  diff (- left, + right):".to_owned()];
    for group in diff.grouped_ops(CONTEXT_LINES) {
        lines.push(format!(
            "  @ line {}",
            skipped + group[0].old_range().start + 1
        ));
        for change in group
            .iter()
            .flat_map(|operation| diff.iter_changes(operation))
        {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            lines.push(format!("  {sign} {}", change.value()));
        }
    }
    lines.join("\n")
}

fn around_first_difference(left: &str, right: &str) -> String {
    let same = left
        .chars()
        .zip(right.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let skipped = same.saturating_sub(SHORT / 2);
    let [left, right] = [left, right].map(|text| {
        let shown: String = text.chars().skip(skipped).take(SHORT).collect();
        let before = if skipped > 0 { "..." } else { "" };
        let after = if text.chars().nth(skipped + SHORT).is_some() {
            "..."
        } else {
            ""
        };
        format!("{before}{shown}{after}")
    });
    format!("  first difference at character {same}\n   left: {left}\n  right: {right}")
}
