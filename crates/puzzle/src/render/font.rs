//! The fonts that PDFs embed, and from which PNGs take the outlines of their letters.

use std::sync::LazyLock;

use ttf_parser::Face;

/// The height of a digit, as a fraction of the font size.
pub(super) const DIGIT_HEIGHT_EM: f32 = 0.73;

/// A weight of DejaVu Sans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    /// For digits and running text.
    Regular,
    /// For headings.
    Bold,
}

impl Font {
    pub(super) const ALL: [Self; 2] = [Self::Regular, Self::Bold];

    pub(super) fn file(self) -> &'static [u8] {
        match self {
            Self::Regular => dejavu::sans::regular(),
            Self::Bold => dejavu::sans::bold(),
        }
    }

    pub(super) fn face(self) -> Option<&'static Face<'static>> {
        static FACES: LazyLock<[Option<Face<'static>>; 2]> =
            LazyLock::new(|| Font::ALL.map(|font| Face::parse(font.file(), 0).ok()));
        FACES[self as usize].as_ref()
    }

    /// Returns a character's width as a fraction of the font size, or `None` if the font lacks it.
    pub(super) fn char_width(self, letter: char) -> Option<f32> {
        let face = self.face()?;
        let advance = face.glyph_hor_advance(face.glyph_index(letter)?)?;
        Some(f32::from(advance) / f32::from(face.units_per_em()))
    }

    /// Returns the first character of `text` that the font lacks.
    pub fn first_missing(self, text: &str) -> Option<char> {
        text.chars().find(|&letter| self.char_width(letter).is_none())
    }

    /// Returns the width of a text as a multiple of the font size.
    pub fn width(self, text: &str) -> f32 {
        text.chars().map(|letter| self.char_width(letter).unwrap_or(1.0)).sum()
    }

    /// Breaks a text at its spaces into lines that are at most `max_width` times the font size wide. A word that is
    /// wider than that gets a line of its own.
    pub fn wrap(self, text: &str, max_width: f32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines.last_mut().filter(|line| self.width(&format!("{line} {word}")) <= max_width)
            {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word.into()),
            }
        }
        lines
    }
}
