import java.io.File;
import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Limits like those of a managed Kafka. While the broker's folder has a file called "strict", nothing is kept for ever. */
public class ManagedPolicy implements CreateTopicPolicy, AlterConfigPolicy {
    public void validate(CreateTopicPolicy.RequestMetadata request) {
        check(request.topic(), request.configs());
    }

    public void validate(AlterConfigPolicy.RequestMetadata request) {
        check(request.resource().name(), request.configs());
    }

    /** Kafka asks both policies about a new topic, even about one of its own. */
    private static void check(String topic, Map<String, String> configs) {
        if (!topic.startsWith("__")) configs.forEach(ManagedPolicy::check);
    }

    private static void check(String name, String value) {
        boolean allowed = switch (name) {
            case "cleanup.policy", "retention.bytes" -> true;
            case "retention.ms" -> !(value.equals("-1") && new File("strict").exists());
            case "max.message.bytes" -> Long.parseLong(value) <= 2 << 20;
            case "segment.bytes" -> Long.parseLong(value) >= 50 << 20;
            case "segment.ms" -> Long.parseLong(value) >= 4 * 3_600_000;
            default -> false;
        };
        if (!allowed) throw new PolicyViolationException("Your plan does not allow " + name + "=" + value);
    }

    public void configure(Map<String, ?> settings) {}

    public void close() {}
}
