//! One incident: the organisation, what happened in it, and the logs that it left.
