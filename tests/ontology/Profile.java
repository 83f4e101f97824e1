import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.OWLOntology;
import org.semanticweb.owlapi.model.OWLOntologyManager;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;
import org.semanticweb.owlapi.util.SimpleIRIMapper;
import org.semanticweb.owlapi.model.IRI;

/** Given the vocabulary and other files, prints what keeps each from being OWL 2 DL under the OWL API. */
public class Profile {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
            manager.getIRIMappers().add(new SimpleIRIMapper(IRI.create("https://w3id.org/log2kg"), IRI.create(new File(files[0]))));
            OWLOntology ontology = manager.loadOntologyFromOntologyDocument(new File(file));
            new OWL2DLProfile().checkOntology(ontology).getViolations().forEach(v -> System.out.println(file + "\t" + v));
            ontology.getFormat().getOntologyLoaderMetaData().ifPresent(
                data -> data.getUnparsedTriples().forEach(t -> System.out.println(file + "\tUnparsed: " + t)));
        }
    }
}
