from .matching import match
from .result import Design
from .spec import DesignSpec
from .study import design, rank_arrays

__all__ = ["Design", "DesignSpec", "design", "match", "rank_arrays"]
