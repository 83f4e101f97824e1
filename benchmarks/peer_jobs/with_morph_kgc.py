"""CSV to N-Triples with Morph-KGC: five triples per event, in no order."""

import subprocess
import sys
import tempfile
from pathlib import Path

source, output = sys.argv[1:]
MAPPING = f"""
@prefix rml: <http://w3id.org/rml/> .
@prefix kg: <https://w3id.org/log2kg#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
<urn:events> a rml:TriplesMap ;
  rml:logicalSource [ rml:source "{source}" ; rml:referenceFormulation rml:CSV ] ;
  rml:subjectMap [ rml:template "https://example.org/event/{{case}}/{{timestamp}}" ; rml:class kg:Event ] ;
  rml:predicateObjectMap
    [ rml:predicate kg:case ; rml:objectMap [ rml:template "https://example.org/case/{{case}}" ] ],
    [ rml:predicate kg:activity ;
    rml:objectMap [ rml:template "https://example.org/activity/{{activity}}" ] ],
    [ rml:predicate kg:originator ; rml:objectMap [ rml:template "https://example.org/who/{{originator}}" ] ],
    [ rml:predicate kg:time ; rml:objectMap [ rml:reference "timestamp" ; rml:datatype xsd:dateTime ] ] .
"""

with tempfile.TemporaryDirectory() as scratch:
    mapping, settings = Path(scratch, "mapping.ttl"), Path(scratch, "settings.ini")
    mapping.write_text(MAPPING)
    settings.write_text(f"[CONFIGURATION]\noutput_file={output}\n[events]\nmappings={mapping}\n")
    subprocess.run([sys.executable, "-m", "morph_kgc", settings], check=True)
