//! The source keeps to the layout that docs/architecture.md gives.

use regex::Regex;

use crate::support::{files, read, repository};

/// The names in the first column of the page's table, in their order.
fn modules() -> Vec<String> {
    let page = read(repository("docs/architecture.md"));
    let cells = page.lines().filter(|line| line.starts_with("| `")).filter_map(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

/// The first word of each path that starts at the crate's root, in a file `depth` modules below it.
fn reached(source: &str, depth: usize) -> Vec<String> {
    let start = Regex::new(&format!(r"(?:\bcrate::|\b(?:super::){{{depth}}})(\w+|\{{[^;]*)")).unwrap();
    let inner = Regex::new(r"::\{[^{}]*\}|::\w+").unwrap();
    let paths = start.captures_iter(source).map(|found| inner.replace_all(&found[1], "").into_owned());
    paths
        .flat_map(|words| words.split(['{', '}', ',']).map(|word| word.trim().to_owned()).collect::<Vec<_>>())
        .collect()
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let (order, mut faults, mut found) = (modules(), Vec::new(), Vec::new());
    let rank = |module: &str| order.iter().position(|listed| listed == module);
    for (name, source) in files(&repository("src")) {
        let Some(path) = name.strip_suffix(".rs").filter(|path| !["lib", "main"].contains(path)) else { continue };
        let path: Vec<&str> = path.split('/').filter(|part| *part != "mod").collect();
        let own = rank(path[0]).unwrap_or_else(|| panic!("docs/architecture.md does not list `{}`", path[0]));
        let below =
            reached(&String::from_utf8_lossy(&source), path.len()).into_iter().filter(|it| rank(it) > Some(own));
        faults.extend(below.map(|module| format!("src/{name} imports {module}")));
        found.push(own);
    }
    assert_eq!(faults, Vec::<String>::new());
    assert!((0..order.len()).all(|listed| found.contains(&listed)), "docs/architecture.md lists a module that is gone");
}

#[test]
fn each_way_to_reach_another_module_is_seen() {
    let source = "use crate::{a::{x, y}, b};\nuse super::z;\nuse super::super::c::x;\nlet _ = crate::d::x();";
    assert_eq!(
        reached(source, 2).into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>(),
        ["a", "b", "c", "d"]
    );
}
