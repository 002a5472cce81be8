//! The native part of the Python package. Each function converts its arguments, makes one library call, and converts
//! the results. The module also provides the `portfolio` command.

mod arrays;
mod boards;
mod checking;
mod files;
mod instances;
mod keywords;
mod results;
mod running;
mod setting;
mod solving;

use pyo3::pymodule;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::boards::reverse_life;
    #[pymodule_export]
    use crate::checking::{bench, verify};
    #[pymodule_export]
    use crate::files::{book, convert, read};
    #[pymodule_export]
    use crate::instances::{Instance, Life, Nonogram, Sudoku};
    #[pymodule_export]
    use crate::keywords::{keyword_help, keywords};
    #[pymodule_export]
    use crate::setting::{explain, generate, rate};
    #[pymodule_export]
    use crate::solving::{methods, prove, search, solve_or_merge};

    /// The script with which a child process runs the command from this copy of the package. `python -m` would not do,
    /// because it imports from the working folder first.
    const LAUNCH_SCRIPT: &str = "import sys; sys.path[0] = sys.argv.pop(1); from portfolio_solver.__main__ import main; main()";

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // An interpreter that is embedded in another program may have no executable.
        let python: Option<OsString> =
            module.py().import("sys")?.getattr("executable")?.extract()?;
        let package = module.py().import("portfolio_solver")?.getattr("__path__")?.get_item(0)?;
        let folder = package.extract::<PathBuf>()?.with_file_name("").into();
        let launcher = python
            .filter(|python| !python.is_empty())
            .map(|python| vec![python, "-c".into(), LAUNCH_SCRIPT.into(), folder]);
        portfolio::cli::launch_with(launcher.unwrap_or_default());
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// Runs the command, and ends the process.
    #[pyfunction]
    fn main(arguments: Vec<OsString>) {
        portfolio::cli::main(arguments)
    }
}
