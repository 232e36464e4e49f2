"""What counts as the same shape. Every length is a share of the strokes involved, so units never matter."""

import numpy as np

# Strokes this close are one stroke. It is above the error of flattening, so that a doubled arc merges.
TOUCH = 0.003
# A loose end reaches this far for the stroke that it was meant to meet.
REACH = 0.02
# A stroke counts as no longer than this many median strokes, or the two faces of a long wall would merge.
LONGEST = 5.0
# This many curves within reach of each other all along are thinned before they are tried in pairs.
CROWD = 64

# Any sharper bend is a corner. A 12-sided polygon is a flattened circle; an octagon is an octagon.
CORNER = np.radians(35)
# Any gentler bend between two lines is rounding in the file.
STRAIGHT = np.radians(1.5)
# Two curved strokes that meet with less of a bend are one.
SMOOTH = np.radians(12)
# The chords of a flattened curve differ in length from their neighbours by less than this factor.
CHORD_RATIO = 2.3
# A curved edge turns by at most this much, which gives a circle four nodes.
EDGE_TURN = np.radians(100)

# A hatch has at least this many lines, which are on average this many times as long as they are apart.
HATCH_LINES, HATCH_SLENDER = 12, 10
# They meet its boundary at an angle between these, in steps that differ by less than this share.
HATCH_SLANTS, HATCH_EVEN = np.radians([20, 70]), 0.15

# A face is a frame if its islands have half of a drawing's edges, and more than this, which is more than a symbol has.
LEAST_FRAMED = 200
