"""The parts of the Errors page, and the "Why wrong?" button that Ask shares."""
