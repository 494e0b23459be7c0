{# Label Studio's labelling config. `kinds` lists the items' content, and `guide` is the instructions as HTML. #}
{% set labels = page.shown.labels %}
{% set target = "item_" ~ kinds[-1] %}
<View>
  <Style>
    .cui-guide { margin-bottom: 16px; padding: 10px 16px; border: 1px solid #8884; border-radius: 10px; font-size: 14px; }
    .cui-guide p { margin: 6px 0; unicode-bidi: plaintext; white-space: pre-wrap; }
    .cui-guide summary { font-weight: 600; cursor: pointer; }
    .cui-guide th, .cui-guide td { padding: 2px 16px 2px 0; text-align: start; }
    .cui-guide img, .cui-guide video { max-height: 140px; }
    .cui-item { padding: 12px; border-radius: 10px; background: #8881; }
    .cui-item .lsf-richtext__container { font-size: 20px; }
    .cui-item * { unicode-bidi: plaintext; }
    .cui-item span { unicode-bidi: normal; white-space: pre-wrap; }
    .cui-chance { display: flex; align-items: baseline; gap: 12px; }
  </Style>
  <View className="cui-guide">
    <HyperText name="guide" inline="true" selectionEnabled="false" value="{{ guide | trim | e | replace('\n', '&#10;' | safe) }}"/>
  </View>
  <View className="cui-item">
    {% for kind in kinds | reverse %}
    {% if kind == "text" %}
    <Text name="item_text" value="$text"/>
    {% elif kind == "image" %}
    <Image name="item_image" value="$image_url" maxWidth="480px"/>
    {% else %}
    <{{ kind | capitalize }} name="item_{{ kind }}" value="${{ kind }}_url"/>
    {% endif %}
    {% endfor %}
  </View>
  <Header value="{{ page.shown.question | literal(labels) }}"/>
  {% if page.layout == "slider" %}
  <Header size="5" value="{{ say("Make them add up to 100. If the item did not load, skip it.") | literal(labels) }}"/>
  {% for label in labels %}
  <View className="cui-chance">
    <Number name="p_{{ loop.index }}" toName="{{ target }}" min="0" max="100" required="true"/>
    <Header size="5" value="% {{ label | literal(labels) }}"/>
  </View>
  {% endfor %}
  {% else %}
  <Choices name="choice" toName="{{ target }}" choice="single-radio" required="true" showInline="{{ (page.layout == 'scale') | lower }}">
    {% for option in page.options %}
    <Choice alias="{{ option.id }}" value="{{ (option.text ~ (': ' ~ option.rule if option.rule else '') ~ (' (' ~ option.pay ~ ')' if option.pay else '')) | literal(labels) }}"/>
    {% endfor %}
    <Choice alias="{{ BROKEN }}" value="{{ say("Did not load") | literal(labels) }}"/>
  </Choices>
  {% endif %}
</View>
