//! Paper sizes and page margins. Lengths are in points, of which there are 72 to the inch.

/// The number of points in a millimetre.
pub const POINTS_PER_MILLIMETRE: f32 = 72.0 / 25.4;

/// The margin on every side of a page, apart from the binding margin.
const MARGIN: f32 = 36.0;
/// The widest binding margin, in millimetres.
const MAX_BINDING_MARGIN: f32 = 50.0;

/// A paper size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Paper {
    /// 210 by 297 mm
    #[default]
    A4,
    /// 148 by 210 mm
    A5,
    /// 8.5 by 11 inches
    Letter,
    /// 6 by 9 inches
    #[value(name = "6x9")]
    SixByNine,
}

impl Paper {
    /// Returns the width and the height.
    pub(super) fn size(self) -> (f32, f32) {
        match self {
            Self::A4 => (595.28, 841.89),
            Self::A5 => (419.53, 595.28),
            Self::Letter => (612.0, 792.0),
            Self::SixByNine => (432.0, 648.0),
        }
    }
}

/// Parses a binding margin in `mm`, `cm` or `in`, and returns it in millimetres. A bare number is millimetres.
pub fn parse_binding_margin(text: &str) -> Result<f32, String> {
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let units = [("", 1.0), ("mm", 1.0), ("cm", 10.0), ("in", 25.4)];
    let factor = units.into_iter().find(|(name, _)| unit.eq_ignore_ascii_case(name));
    let length =
        number.trim().parse::<f32>().ok().zip(factor).map(|(number, (_, factor))| number * factor);
    (length.filter(|length| (0.0..=MAX_BINDING_MARGIN).contains(length))).ok_or_else(|| {
        format!("expected a length of up to {MAX_BINDING_MARGIN} mm, such as 8mm or 0.25in")
    })
}

/// A rectangle on a page, measured from the page's top left corner.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    /// Removes a strip from the top of the area, and returns the strip.
    pub fn take_top(&mut self, height: f32) -> Self {
        let strip = Self { height, ..*self };
        (self.top, self.height) = (self.top + height, self.height - height);
        strip
    }

    /// Removes a strip from the bottom of the area, and returns the strip.
    pub fn take_bottom(&mut self, height: f32) -> Self {
        self.height -= height;
        Self { top: self.top + self.height, height, ..*self }
    }
}

/// The paper and the margins that all pages of a document share.
#[derive(Clone, Copy, Debug)]
pub struct PageSetup {
    /// The size of a page.
    pub paper: Paper,
    /// The extra margin, in millimetres, on the left of odd pages and on the right of even pages.
    pub binding_margin: f32,
}

impl PageSetup {
    /// Returns the area within the margins of a page. Pages are numbered from 1.
    pub fn printable_area(self, number: usize) -> Area {
        let (width, height) = self.paper.size();
        let binding = self.binding_margin.clamp(0.0, MAX_BINDING_MARGIN) * POINTS_PER_MILLIMETRE;
        Area {
            left: MARGIN + if number % 2 == 1 { binding } else { 0.0 },
            top: MARGIN,
            width: width - 2.0 * MARGIN - binding,
            height: height - 2.0 * MARGIN,
        }
    }
}
