//! Users' text, made safe to show on a terminal.

/// Whether a terminal would act on the character, or reorder the line around it.
pub fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One visible character in place of one that a terminal would act on.
pub fn inert_char(c: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + c as u32).expect("in the block"),
        _ if is_active(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// The text as one line that a terminal only shows.
pub fn inert(text: &str) -> String {
    text.chars().map(inert_char).collect()
}
