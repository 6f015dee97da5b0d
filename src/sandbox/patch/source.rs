//! Takes off the wrapping in which subjects tend to send code.

use crate::base::text::pattern;

/// The code as a plain script: the first Markdown fence's content if there is one, without `export`.
pub(super) fn as_script(code: &str) -> String {
    let fence = pattern!(r"(?ms)^[ \t]*```(?:[\w-]*[ \t]*\r?\n|(?:javascript|js) )?(.*?)```[ \t\r]*$");
    let code = fence.captures(code).and_then(|found| found.get(1)).map_or(code, |inner| inner.as_str());
    pattern!(r"(?m)(^|;|\}|\*/)[ \t]*export\s+(?:default\s+)?").replace_all(code, "$1 ").into_owned()
}
