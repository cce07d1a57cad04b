package format

// parseWhole makes one segment of all the lines of a file.
func parseWhole(in *source) (*Records, error) {
	s := in.newPages()
	s.Add(in.text)
	return s, in.refuseOtherFormats()
}
