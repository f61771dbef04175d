//! Giving each thing a name that a format allows, which is its own wherever that will do.

use std::collections::HashSet;

use super::Notes;
use crate::puzzle::limits;

/// Each name as `mend` makes it, or else with letters added until it is like no other. `mend` is
/// given the name's index too. It leaves a name that is allowed as it is.
pub(super) fn allowed(
    names: &[&str],
    mend: impl Fn(usize, &str) -> String,
    notes: &mut Notes,
) -> Vec<String> {
    let is_kept = |&(index, name): &(usize, &&str)| mend(index, name) == *name;
    let kept = names.iter().enumerate().filter(is_kept).map(|(_, name)| name.to_string());
    let (reserved, mut taken): (HashSet<String>, _) = (kept.collect(), HashSet::new());
    let mut serial = 0usize;
    let rename = |(index, &name): (usize, &&str)| {
        let mut chosen = mend(index, name);
        let stem: String = name.chars().take(limits::NAME_CHARS / 8).collect();
        while chosen != name && reserved.contains(&chosen)
            || chosen.chars().count() > limits::NAME_CHARS
            || !taken.insert(chosen.clone())
        {
            serial += 1;
            let digits = serial.to_string().into_bytes();
            let letters: String =
                digits.iter().map(|digit| char::from(digit - b'0' + b'A')).collect();
            chosen = mend(index, &format!("{stem}_{letters}"));
        }
        chosen
    };
    let chosen: Vec<String> = names.iter().enumerate().map(rename).collect();
    let changed = names.iter().zip(&chosen).filter(|(old, new)| old != new);
    notes.list("Renamed", changed.map(|(old, new)| format!("{old} to {new}")));
    chosen
}

/// The name with each character that is not kept spelled out, or else made an underscore.
pub(super) fn respelled(name: &str, keeps: impl Fn(char) -> bool) -> String {
    const DIGITS: [&str; 10] =
        ["_ZERO", "_ONE", "_TWO", "_THREE", "_FOUR", "_FIVE", "_SIX", "_SEVEN", "_EIGHT", "_NINE"];
    let respell = |c: char| match c {
        _ if keeps(c) => c.to_string(),
        '0'..='9' => DIGITS[c as usize - '0' as usize].into(),
        '\'' => "_PRIME".into(),
        '+' => "_PLUS".into(),
        '-' => "_MINUS".into(),
        '/' => "_SLASH".into(),
        _ => "_".into(),
    };
    name.chars().map(respell).collect()
}

/// The layers that a move's name starts with, as in `3Rw` or `2-3r`, and the rest of it.
pub(super) fn split_layers(name: &str) -> (&str, &str) {
    let family = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    let layers = &name[..name.len() - family.len()];
    let number = |text: &str| text.parse::<u16>().ok().filter(|_| !text.starts_with('0'));
    let is_sound = match layers.split_once('-') {
        Some((outer, inner)) => number(outer).zip(number(inner)).is_some_and(|(a, b)| a < b),
        None => number(layers).is_some(),
    };
    if is_sound && !family.is_empty() { (layers, family) } else { ("", name) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mended_name_never_takes_one_that_was_right() {
        let mend = |_, name: &str| respelled(name, |c| c.is_ascii_alphabetic() || c == '_');
        let mut notes = Notes::default();
        let chosen = allowed(&["é", "_", "R2", "ü"], mend, &mut notes);
        assert_eq!(chosen, ["__B", "_", "R_TWO", "__C"]);
        assert_eq!(notes.0, ["Renamed: é to __B, R2 to R_TWO, ü to __C."]);
    }
}
