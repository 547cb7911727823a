package crosstab;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.Collections;
import org.junit.Test;

public final class JsonTest {
    @Test
    public void parsesEveryKindOfValue() {
        Object items = Arrays.<Object>asList(1.5, true, null, "a\n\"\u00e9", Collections.emptyMap());
        assertEquals(Collections.singletonMap("k", items), Json.parse("{\"k\":[1.5,true,null,\"a\\n\\\"\\u00e9\",{}]}"));
    }

    @Test
    public void aQuotedTextHasOneLineAndIsReadBack() {
        String text = "a\\b \"c\"\n\0\ud83d\ude00";
        String json = Json.quote(new StringBuilder(), text).toString();
        assertEquals(-1, json.indexOf('\n'));
        assertEquals(text, Json.parse(json));
    }
}
