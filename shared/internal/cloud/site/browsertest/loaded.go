package browsertest

// TakeLoaded returns what the pages have asked for besides themselves, which then does not fail the test.
func (b *Browser) TakeLoaded() []string {
	b.log.mu.Lock()
	defer b.log.mu.Unlock()
	loaded := b.log.loaded
	b.log.loaded = nil
	return loaded
}
