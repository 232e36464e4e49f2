# The public names. Each is imported on first use, so that reading a file or asking for help never waits for torch.
from .colours import class_colour as class_colour
from .description import describe as describe
from .errors import FormatError as FormatError
from .errors import LimitError as LimitError
from .errors import RendscopeError as RendscopeError
from .errors import SeveralObjectsError as SeveralObjectsError
from .errors import ViewsError as ViewsError
from .export.clouds import export_cloud as export_cloud
from .export.clouds import export_surface as export_surface
from .export.detections import export_counts as export_counts
from .export.detections import export_detections as export_detections
from .export.features import export_features as export_features
from .features.arrays import FeatureArrays as FeatureArrays
from .features.arrays import feature_arrays as feature_arrays
from .features.choices import Colouring as Colouring
from .features.choices import Pane as Pane
from .features.comparison import Comparer as Comparer
from .geometry.drawing import Drawing as Drawing
from .geometry.measuring import Measure as Measure
from .geometry.measuring import snap as snap
from .geometry.part import Part as Part
from .hypergraph.build import build_hypergraph as build_hypergraph
from .hypergraph.graph import Hypergraph as Hypergraph
from .multiview.excerpts import Excerpt as Excerpt
from .multiview.objects import objects_in as objects_in
from .multiview.reconstruction import Reconstruction as Reconstruction
from .multiview.reconstruction import reconstruct as reconstruct
from .multiview.rendering import draw as draw
from .omissions import Omission as Omission
from .omissions import OmissionWarning as OmissionWarning
from .omissions import collect_omissions as collect_omissions
from .plan_or_views import shows as shows
from .readers import drawings_in as drawings_in
from .readers import read as read
from .readers.kinds import PdfPage as PdfPage
from .readers.parts import read_part as read_part
from .recognition.analysis import Analysis as Analysis
from .recognition.analysis import analyse as analyse
from .recognition.copies.examples import Example as Example
from .recognition.copies.examples import add_examples as add_examples
from .recognition.copies.examples import load_examples as load_examples
from .recognition.copies.examples import save_examples as save_examples
from .recognition.copies.finding import Finder as Finder
from .recognition.copies.finding import find as find
from .recognition.cuts import Feature as Feature
from .recognition.detecting import detect as detect
from .recognition.detecting import detect_each as detect_each
from .recognition.detection import Detection as Detection
from .recognition.layers import analyse_without as analyse_without
from .recognition.machining import analyse_part as analyse_part
from .recognition.machining import classify as classify
from .recognition.part_analysis import PartAnalysis as PartAnalysis
from .retrieval.catalogue import Match as Match
from .retrieval.exporting import export_matches as export_matches
from .retrieval.indexing import Indexed as Indexed
from .retrieval.indexing import index as index
from .retrieval.library import Library as Library
from .retrieval.library import search as search
from .runtime.batches import Outcome as Outcome
from .runtime.own_files import ForeignFileError as ForeignFileError
from .runtime.trust import OutsideError as OutsideError
from .training.commands import evaluate as evaluate
from .training.commands import train as train
from .training.comparison.ablation import ablate as ablate
from .training.drawings.teaching import teach as teach
from .workspace.merging import ConflictError as ConflictError
from .workspace.review import Item as Item
from .workspace.saving import Workspace as Workspace
from .workspace.takeoff import Takeoff as Takeoff

__version__: str
DEFAULT_MODEL: str
DEFAULT_THRESHOLD: float
DEFAULT_LIKENESS: float
LEAST_LIKENESS: float
DEFAULT_POINTS: int
DEFAULT_TEACHING_STEPS: int
WORKSPACE_SUFFIX: str
