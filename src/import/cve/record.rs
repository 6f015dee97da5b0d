//! The parts of one CVE record that make a case.

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use crate::base::text::pattern;
use crate::import::mask;
use crate::import::{products, vectors};
use crate::model::case::Source;
use crate::model::case::hunt::HuntFile;

/// The terms ask for this notice in every copy.
const LICENCE: &str = "CVE Terms of Use. Copyright © The MITRE Corporation. MITRE hereby grants you a perpetual, \
    worldwide, non-exclusive, no-charge, royalty-free, irrevocable copyright license to reproduce, prepare derivative \
    works of, publicly display, publicly perform, sublicense, and distribute Common Vulnerabilities and Exposures \
    (CVE®). Any copy you make for such purposes is authorized provided that you reproduce MITRE's copyright \
    designation and this license in any such copy.";

/// Why a record gives no case.
type Reason = String;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    cve_metadata: Metadata,
    #[serde(default)]
    containers: Containers,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    cve_id: String,
    #[serde(default)]
    state: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Containers {
    /// From the authority that published the record.
    cna: Container,
    /// From others who enriched it.
    adp: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    title: Option<String>,
    descriptions: Vec<Description>,
    affected: Vec<Affected>,
    metrics: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Description {
    lang: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Affected {
    vendor: Option<String>,
    product: Option<String>,
    package_name: Option<String>,
    default_status: Option<String>,
    #[serde(default)]
    versions: Vec<Value>,
}

impl Record {
    pub(super) fn read(json: Value) -> Result<Self, Reason> {
        if json.get("cveMetadata").is_none() {
            return Err("not a CVE JSON 5 record: it has no `cveMetadata`".to_owned());
        }
        let record: Self = serde_json::from_value(json).map_err(|error| format!("not a CVE JSON 5 record: {error}"))?;
        // The id becomes a file name.
        if !pattern!(r"^CVE-[0-9]{4}-[0-9]{4,19}$").is_match(record.id()) {
            return Err(format!("{:?} is not a CVE id", record.id().chars().take(40).collect::<String>()));
        }
        Ok(record)
    }

    pub(super) fn id(&self) -> &str {
        &self.cve_metadata.cve_id
    }

    pub(super) fn to_case(&self) -> Result<HuntFile, Reason> {
        if self.cve_metadata.state.eq_ignore_ascii_case("rejected") {
            return Err("the record is rejected".to_owned());
        }
        let key = self.key()?;
        let text = self.containers.cna.text().ok_or("no English description")?;
        let source = Source::published("CVE List", LICENCE);
        Ok(HuntFile { source: Some(source), ..HuntFile::new(self.id().to_owned(), mask::ratings(&text), key) })
    }

    /// Any vector of CVSS 3 comes before one of 4.0, which keys fewer tasks.
    fn key(&self) -> Result<vectors::Key, Reason> {
        let adps = self.containers.adp.iter().map(|adp| ("an ADP", adp));
        let containers = [("the CNA", &self.containers.cna)].into_iter().chain(adps);
        let of = |versions| containers.clone().find_map(|(who, container)| Some((who, container.vectors(versions)?)));
        let (who, texts) = of(&["cvssV3_1", "cvssV3_0"]).or_else(|| of(&["cvssV4_0"])).unwrap_or_default();
        vectors::agreed(texts, who)
    }
}

impl Container {
    /// Those of the first of these versions that has any.
    fn vectors(&self, versions: &[&str]) -> Option<Vec<&str>> {
        let of = |version| self.metrics.iter().filter_map(|metric| metric[version]["vectorString"].as_str()).collect();
        versions.iter().map(of).find(|vectors: &Vec<&str>| !vectors.is_empty())
    }

    fn text(&self) -> Option<String> {
        let english = self.descriptions.iter().filter(|text| pattern!(r"(?i)^eng?([-_]|$)").is_match(&text.lang));
        let descriptions: IndexSet<&str> = english.filter_map(|text| stated(Some(&text.value))).collect();
        if descriptions.is_empty() {
            return None;
        }
        let title = stated(self.title.as_ref()).filter(|title| !descriptions.contains(title));
        let title = title.map(|title| format!("Title: {title}\n"));
        let products = products::listed(self.affected.iter().filter_map(Affected::name));
        let products = products.map(|products| format!("Affected: {products}\n"));
        let heading: String = title.into_iter().chain(products).collect();
        let paragraphs: Vec<&str> = stated(Some(&heading)).into_iter().chain(descriptions).collect();
        Some(paragraphs.join("\n\n").replace("\r\n", "\n").replace('\r', "\n"))
    }
}

impl Affected {
    fn name(&self) -> Option<String> {
        let statuses = self.versions.iter().filter_map(|version| version["status"].as_str());
        let statuses: Vec<&str> = statuses.chain(self.default_status.as_deref()).collect();
        let has_changes = self.versions.iter().any(|version| version.get("changes").is_some());
        // Vendors also use this list to say which products are safe.
        if statuses.contains(&"unaffected") && !statuses.contains(&"affected") && !has_changes {
            return None;
        }
        let product = stated(self.product.as_ref()).or(stated(self.package_name.as_ref()))?;
        let vendor = stated(self.vendor.as_ref()).filter(|name| !product.to_lowercase().contains(&name.to_lowercase()));
        Some(vendor.map_or_else(|| product.to_owned(), |vendor| format!("{vendor} {product}")))
    }
}

/// The text, unless it is blank or a placeholder.
fn stated(text: Option<&String>) -> Option<&str> {
    let text = text?.trim();
    (!["", "n/a", "unknown", "unspecified"].contains(&text.to_lowercase().as_str())).then_some(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const WORST: &str = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H";
    const LOCAL: &str = "CVSS:3.0/AV:L/AC:L/PR:L/UI:N/S:U/C:H/I:H/A:H";

    fn record(cna: &[(&str, &str)], adp: &[(&str, &str)]) -> Value {
        let metrics = |vectors: &[(&str, &str)]| -> Vec<Value> {
            vectors.iter().map(|(version, vector)| json!({*version: {"vectorString": vector}})).collect()
        };
        let descriptions = json!([{"lang": "de", "value": "Ein Fehler."}, {"lang": "en-US", "value": "A flaw. "}]);
        json!({
            "cveMetadata": {"cveId": "CVE-2099-12345", "state": "PUBLISHED"},
            "containers": {
                "cna": {"descriptions": descriptions, "metrics": metrics(cna)},
                "adp": [{"metrics": [{"other": {"type": "ssvc"}}]}, {"metrics": metrics(adp)}],
            },
        })
    }

    fn case(json: Value) -> Result<HuntFile, Reason> {
        Record::read(json)?.to_case()
    }

    #[test]
    fn the_cna_comes_before_an_adp_and_3_1_before_3_0() {
        let temporal = format!("{WORST}/E:P");
        for (json, severity) in [
            (record(&[("cvssV3_0", LOCAL)], &[("cvssV3_1", WORST)]), 7.8),
            (record(&[("cvssV3_0", LOCAL), ("cvssV3_1", WORST), ("cvssV3_1", &temporal)], &[]), 9.8),
            (record(&[("cvssV4_0", "CVSS:4.0/AV:N")], &[("cvssV3_0", LOCAL)]), 7.8),
        ] {
            let case = case(json).unwrap();
            assert_eq!((case.text.as_str(), case.key.len(), &case.key["severity"]), ("A flaw.", 7, &json!(severity)));
        }
    }

    #[test]
    fn the_text_has_the_title_and_the_affected_products_and_is_masked() {
        let mut json = record(&[("cvssV3_1", WORST)], &[]);
        json["containers"]["cna"]["title"] = json!("Overflow (CVSS 9.8)");
        json["containers"]["cna"]["affected"] = json!([
            {"vendor": "n/a", "product": "n/a"},
            {"vendor": "Acme", "product": "Gate", "defaultStatus": "unaffected", "versions": [{"status": "affected"}]},
            {"vendor": "Acme", "product": "Acme Gate"},
            {"vendor": "Acme", "product": "Cloud", "versions": [{"status": "unaffected"}]},
            {"packageName": "libgate"},
        ]);
        assert_eq!(case(json).unwrap().text, "Title: Overflow ([masked])\nAffected: Acme Gate; libgate\n\nA flaw.");
    }

    #[test]
    fn a_record_with_no_single_answer_or_no_text_is_refused() {
        let edited = |pointer: &str, value: Value| {
            let mut json = record(&[("cvssV3_1", WORST)], &[]);
            *json.pointer_mut(pointer).unwrap() = value;
            json
        };
        for (json, reason) in [
            (edited("/cveMetadata/state", json!("REJECTED")), "rejected"),
            (edited("/cveMetadata/cveId", json!("CVE-2099-12345\n")), r"CVE-2099-12345\n"),
            (edited("/containers/cna/descriptions/1/value", json!(" ")), "English"),
            (edited("/containers/cna/metrics", json!(7)), "`7`"),
            (record(&[("cvssV2_0", "AV:N/AC:L/Au:N/C:P/I:P/A:P")], &[]), "3.1"),
            (record(&[("cvssV3_1", WORST), ("cvssV3_1", LOCAL)], &[("cvssV3_1", WORST)]), "CNA"),
            (record(&[], &[("cvssV3_1", "CVSS:3.1/AV:N")]), "ADP"),
        ] {
            assert!(case(json).unwrap_err().contains(reason), "{reason}");
        }
    }
}
