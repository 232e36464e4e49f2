"""An exact solid from the lines and arcs of posed orthographic views."""
