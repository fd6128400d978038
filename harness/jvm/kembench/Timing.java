package kembench;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The JMH benchmark of one operation or kernel of a plug-in. The driver gives every parameter. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Timing {
    /** Calls cycle through this many inputs: too many for the branch predictor to learn. */
    private static final int INPUTS = 256;
    private static final int KEYS = 4;

    @Param("") public String plugin;
    @Param("") public String subject;
    @Param("0") public long seed;
    @Param("0") public int messageBytes;

    private final List<Callable<Object>> calls = new ArrayList<>();
    private SplittableRandom random;
    private int next;

    /** Seeded, and cheap beside the operation. */
    @SuppressWarnings("serial")
    private final SecureRandom coins = new SecureRandom() {
        @Override
        public void nextBytes(byte[] out) {
            random.nextBytes(out);
        }
    };

    @Setup
    public void prepare() throws GeneralSecurityException, ReflectiveOperationException {
        Plugin p = Plugin.load(plugin.split(" "));
        random = new SplittableRandom(seed);
        Plugin.Keys keys = null;
        for (int i = 0; i < INPUTS; i++) {
            keys = i % (INPUTS / KEYS) == 0 ? p.keypair(coins) : keys;
            calls.add(call(p, keys));
        }
    }

    private Callable<Object> call(Plugin p, Plugin.Keys keys) throws GeneralSecurityException {
        byte[] m = new byte[messageBytes];
        random.nextBytes(m);
        byte[] ct = p.encrypt(keys.pk(), m, coins);
        if (!Arrays.equals(p.decrypt(keys.sk(), ct), m)) {
            throw new GeneralSecurityException("a round trip does not give the message back");
        }
        return switch (subject) {
            case "keypair" -> () -> p.keypair(coins);
            case "enc" -> () -> p.encrypt(keys.pk(), m, coins);
            case "dec" -> () -> p.decrypt(keys.sk(), ct);
            default -> kernel(p)::get;
        };
    }

    private Supplier<int[]> kernel(Plugin p) {
        Plugin.Kernel kernel =
            p.kernels().stream().filter(k -> k.name().equals(subject)).findFirst().orElseThrow();
        return kernel.load().apply(kernel.inputs().stream()
            .flatMapToInt(r -> random.ints(r.count(), r.min(), r.max() + 1)).toArray());
    }

    @Benchmark
    public Object time() throws Exception {
        next = (next + 1) % INPUTS;
        return calls.get(next).call();
    }
}
