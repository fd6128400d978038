package ntrusves;

import java.security.Provider;
import java.util.List;
import java.util.function.Supplier;

/**
 * NTRUSVES for the Java Cryptography Architecture, after Buchmann, Döring and Lindner, "Efficiency
 * Improvement for NTRU". For research: the sets are historical, and nothing is constant-time.
 */
public final class NtruSvesProvider extends Provider {
    private static final long serialVersionUID = 1;

    public NtruSvesProvider() {
        super(Keys.ALGORITHM, "1.0", "NTRUSVES: KeyPairGenerator, KeyFactory and Cipher");
        List<String> oid = List.of(Keys.OID, "OID." + Keys.OID);
        offer("KeyPairGenerator", Keys.ALGORITHM, oid, Generator.class, Generator::new);
        offer("KeyFactory", Keys.ALGORITHM, oid, Factory.class, Factory::new);
        for (Multiplication method : Multiplication.values()) {
            boolean usual = method == Multiplication.PATTERN;
            offer("Cipher", Keys.ALGORITHM + "-" + method, usual ? List.of(Keys.ALGORITHM) : null,
                  Engine.class, () -> new Engine(method));
        }
    }

    private <T> void offer(String type, String name, List<String> aliases, Class<T> kind,
                           Supplier<T> make) {
        putService(new Service(this, type, name, kind.getName(), aliases, null) {
            @Override
            public Object newInstance(Object unused) {
                return make.get();
            }
        });
    }
}
