//! What tells a subject the answer without any investigation. Imports mask it, and lint looks for it.

use crate::protocol::attack::Attack;

/// ATT&CK ids, the names that Sysmon rules put beside them, and the marks that simulation tools leave on what they make.
/// It is for text in JSON. The names of real attack tools are evidence, and are not among them.
pub(crate) const GIVEAWAYS: &str = concat!(
    r"(?i-u:t1[0-9]{3}(?:[._/][0-9]{3})?|technique_name=[a-z0-9 ()/:.&-]*[a-z0-9)]|stratus-?red-?team(?:-[a-z0-9-]*[a-z0-9])?",
    r"|atomic(?:[- ]?red[- ]?team|[- ]?test|s)[a-z0-9]*|redcanaryco|purplesharp|mordordataset|malicious-[a-z0-9-]*[a-z0-9])"
);

/// Whether a match of [`GIVEAWAYS`] really is one. `T1999` is no technique.
pub(crate) fn gives_away(word: &str, attack: &Attack) -> bool {
    let is_an_id = word.as_bytes().get(1) == Some(&b'1');
    !is_an_id || word.get(..5).is_some_and(|id| attack.techniques.objects.contains_key(&id.to_uppercase()))
}
