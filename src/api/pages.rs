//! Writes pages as one PDF, or as one SVG or PNG file each.

use std::path::{Path, PathBuf};

use portfolio_puzzle::error::Error;
use portfolio_puzzle::output::Destination;
use portfolio_puzzle::render::{DocumentInfo, Page, PictureFormat, write_page, write_pdf};

use super::output::Output;

/// The formats that hold pages. The first is the default.
pub(super) const PAGE_FORMATS: [&str; 3] = ["pdf", "svg", "png"];

/// An open output for pages.
pub(super) struct PageOutput<'o> {
    pub(super) out: Destination<'o>,
    path: Option<PathBuf>,
    /// `None` for a PDF.
    pub(super) format: Option<PictureFormat>,
}

impl<'o> PageOutput<'o> {
    /// Opens the output. Call this before solving, so that no search is wasted on a file that cannot be written.
    pub(super) fn open(output: Output<'o>, format: &str) -> Result<Self, Error> {
        Ok(Self {
            path: output.path().map(Path::to_owned),
            out: output.open()?,
            format: PictureFormat::named(format),
        })
    }

    /// Writes the pages. A further SVG or PNG page goes at once to its own file, if `check_path` accepts that path. The
    /// main output is not complete until it is committed.
    pub(super) fn write(
        &mut self,
        mut pages: impl Iterator<Item = Page>,
        info: DocumentInfo<'_>,
        check_path: impl Fn(&Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let written = match self.format {
            None => write_pdf(&mut self.out, pages, info),
            Some(format) => {
                let Some(first) = pages.next() else { return Ok(()) };
                for (number, page) in (2..).zip(pages) {
                    let path = self.path_of_page(number)?;
                    check_path(&path)?;
                    let mut out = Output::file(path).open()?;
                    write_page(&mut out, format, &page)
                        .and_then(|()| out.commit())
                        .map_err(Error::output)?;
                }
                write_page(&mut self.out, format, &first)
            }
        };
        written.map_err(Error::output)
    }

    pub(super) fn commit(self) -> Result<(), Error> {
        self.out.commit().map_err(Error::output)
    }

    /// Returns the path of a further SVG or PNG page, which is `NAME-NUMBER.EXTENSION`.
    pub(super) fn path_of_page(&self, number: usize) -> Result<PathBuf, Error> {
        let first = self
            .path
            .as_deref()
            .ok_or_else(|| Error::options("several pages need a file as the output"))?;
        let mut name = first.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}"));
        Ok(first.with_file_name(name).with_added_extension(first.extension().unwrap_or_default()))
    }
}
