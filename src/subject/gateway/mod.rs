//! The gateway stands between a product and a real SIEM, so that its searches and actions are seen.

mod backend;
