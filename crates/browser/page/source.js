// What an action touches: the evidence, beside the request itself, for the kind of a write.

function inputSource() {
  return {};
}
