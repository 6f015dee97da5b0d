//! CVE JSON 5 records as prioritization cases.
