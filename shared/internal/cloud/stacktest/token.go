package stacktest

// SampleToken stands for the token of the team "red" in events/portal-*.json. A test adds
// that team and puts its token in, so that no bucket ever holds a token that is published.
const SampleToken = "TEAM_TOKEN"
