//! Keys, the signature inside the PDF, and the signed bag.
