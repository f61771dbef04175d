//! Phrases that many messages share.

use itertools::Itertools;

/// A list is cut to so many, if that leaves out more than a few.
const LISTED: usize = 24;

/// The known name that `written` is most likely a slip for, if any is close.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest_of(written, &Vec::from_iter(known))
}

fn nearest_of<'a>(written: &str, known: &[&'a str]) -> Option<&'a str> {
    let folded = written.to_lowercase();
    let length = folded.chars().count();
    let allowed = (length / 3).max(usize::from(length > 1));
    // Signs are the likeliest slip of all: `b1` for `b[1]`, or `UF` for `U_F`.
    let unsigned = |name: &&str| {
        let [own, other] = [written, name].map(|it| it.chars().filter(|c| c.is_alphanumeric()));
        own.clone().next().is_some() && own.eq(other)
    };
    let misspelt = || {
        let close = known.iter().filter(|name| name.chars().count().abs_diff(length) <= allowed);
        close
            .map(|&name| (strsim::osa_distance(&folded, &name.to_lowercase()), name))
            .filter(|&(distance, _)| distance <= allowed)
            .min_by_key(|&(distance, name)| (distance, strsim::osa_distance(written, name)))
    };
    known.iter().copied().find(unsigned).or_else(|| Some(misspelt()?.1))
}

/// A hint that offers the [`nearest`] name, if one is close.
pub fn did_you_mean(written: &str, known: &[&str]) -> Option<String> {
    nearest_of(written, known).map(|name| format!("did you mean `{name}`?"))
}

/// A hint for an unknown name: the nearest known one, or else the first few. `plural` says what
/// they are, such as "orbits".
pub fn suggest<'a>(
    written: &str,
    plural: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    suggest_of(written, plural, &Vec::from_iter(known))
}

fn suggest_of(written: &str, plural: &str, known: &[&str]) -> String {
    did_you_mean(written, known).unwrap_or_else(|| match known {
        [] => format!("no {plural} are declared"),
        _ => format!("the {plural} are: {}", first_few(known, " ")),
    })
}

/// `a, b, c`, or the start of a long list `and 12 more`.
pub fn first_few(items: &[&str], separator: &str) -> String {
    match items.len().saturating_sub(LISTED) {
        0..=8 => items.join(separator),
        more => format!("{} and {more} more", items[..LISTED].join(separator)),
    }
}

/// `a, b or c`.
pub fn one_of(choices: &[&str]) -> String {
    match choices {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => choices.concat(),
    }
}

/// Digits in groups of three: `3,674,160`.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// Text short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
