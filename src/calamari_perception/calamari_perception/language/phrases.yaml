# The grammar that generates the instruction reader's training sentences. Model-written.
# Nothing looks a word up here at run time.
#
# <rule> expands to one of a rule's alternatives, which `|` separates; `$` stands for a verb phrase.
# The endings .ing, .past and .done inflect the first word. Words from `color` are labelled as the
# colour to act on, and words from `thing` as the thing; `hue` and `object` carry no label.
# Each skill has a rule of verb phrases, SKILL_do, and one of whole sentences, SKILL_other.

rules:
  request: >-
    $|$|$|$|please $|$ please|$, please|can you $?|could you $|would you $ for me?|will you please $|
    $ now|$ for me|$, thanks|kindly $|go ahead and $|I want you to $|I need you to $|I'd like you to $|
    time to $|let's $|robot, $|hey, $|ok now $|just $|try to $|would you mind $.ing?|how about $.ing?|
    start $.ing|begin $.ing|your task is to $|next, $|don't forget to $|remember to $|be sure to $|
    make sure you $|why don't you $?|do me a favour and $|any chance you could $?|pls $|$ asap|
    $ when you are ready|$ when you have a moment|it would be great if you could $|I'd be grateful if you $.past|
    would you be able to $?|is it possible for you to $?|you should $|you need to $|you can $ now|
    gently $|carefully $|quickly $|$ right away|$, cheers|$ would you|mind $.ing?|help me $|
    I can't do it myself, so $|no rush, but $|if it's not too much trouble, $|won't you $?|
    don't wait, $|never mind the rest, just $|stop idling and $|feel free to $|have a go at $.ing|
    sorry to bother you, could you $?|before we leave, $|be a pal and $|go $|$ again|first $|
    all you have to do is $|we have to $|somebody needs to $|if you don't mind, $|your job is $.ing
  refusal: >-
    don't $|do not $|never $|please don't $|please do not $|do NOT $|dont $|stop $.ing|no $.ing|
    quit $.ing|cease $.ing|avoid $.ing|refrain from $.ing|hold off on $.ing|skip $.ing|keep from $.ing|
    you must not $|you mustn't $|you shouldn't $|you may not $|you can't $|you are not to $|
    you're not allowed to $|there is no need to $|no need to $|you don't have to $|you needn't $|
    I don't want you to $|I'd rather you didn't $|I would prefer that you not $|I forbid you to $|
    let's not $|better not $|best not to $|try not to $|be careful not to $|make sure you don't $|
    remember not to $|under no circumstances $|on no account should you $|whatever you do, don't $|
    $.ing is forbidden|$.ing is not allowed|$.ing is banned here|$.ing would be a mistake|
    $.ing is unnecessary|$.ing is out of the question|$.ing is a bad idea|$.ing can wait|
    don't bother $.ing|don't you dare $|don't even think about $.ing|forget about $.ing|
    never mind $.ing|cancel $.ing|abort $.ing|halt $.ing|could you not $?|can you please not $|
    would you mind not $.ing?|I told you not to $|I never asked you to $|nobody should $|
    do anything but $|do everything except $|anything other than $.ing|$? no|$? absolutely not|
    $? no way|don't $ yet|wait, don't $|actually, do not $|on second thought, don't $|
    resist the urge to $|enough $.ing|no more $.ing|you are prohibited from $.ing|
    it is not safe to $|it's not your job to $|I changed my mind about $.ing|without $.ing
  remark: >-
    did you $?|who $.past?|have you finished $.ing?|why did you $?|when did you last $?|
    how do you $?|what happens if I $?|I already $.past|I will $ myself|she $.past yesterday|
    is it safe to $?|should I $?|explain how to $|how long does it take to $?|tell me who $.past|
    thanks for $.ing|I like $.ing|what does it mean to $?|write a poem about $.ing|we $.past earlier

  color: &colors >-
    red|green|blue|yellow|purple|orange|pink|black|white|grey|gray|brown|cyan|violet|teal|magenta|
    silver|gold|beige|turquoise|maroon|navy|crimson|amber|lime|dark blue|light green|dark red|
    light blue|red|green|blue|black
  hue: *colors
  thing: &things >-
    button|button|button|button|button|button|button|switch|key|bell|buzzer|knob|pedal|lever|pad|
    cube|block|box|ball|lid|cap|mug|cup|apple|tin|can|case|notebook|book|bottle|stapler|stamp|toy|
    mouse|phone|sponge|plunger|timer|jar|bowl|disc|puck|lemon|start button|stop button|off switch|cancel button|reset button|
    power switch|emergency stop|space bar|doorbell|push button|round button|big button|
    small button|tennis ball|coffee mug|glasses case|rubber duck|wooden block|left button|eraser
  object: *things
  target: >-
    the <color> <thing>|the <color> <thing>|the <color> <thing>|the <thing>|the <thing>|
    that <color> <thing>|<color> <thing>|a <color> <thing>|this <thing>|the <color> one|
    the <thing> that is <color>|the <color> <thing> on the <surface>|the <thing> in <color>
  surface: >-
    table|table|desk|surface|board|whiteboard|counter|bench|tabletop|worktop|countertop|workspace|
    area|white board|<hue> table|work surface|workbench|glass|panel
  marks: >-
    dots|marks|spots|specks|stains|smudges|lines|ink|scribbles|pen marks|marker|writing|doodles|
    streaks|strokes|blotches|smears|drawing|stain|spill|graffiti|text|coffee ring|splatter|grime|
    chalk|crayon|paint|squiggles|fingerprints|scuffs|notes|sketch|splodges|diagram|letters|residue|
    felt tip|pencil marks|markings|blobs|equations
  mark_target: >-
    the <marks>|the <marks>|those <marks>|these <marks>|all the <marks>|<marks>|that <marks>|
    the <color> <marks>|the <color> <marks>|only the <color> <marks>|<color> <marks>|
    all the <color> <marks>|the <marks> that are <color>|the <color> ones|everything <color>|
    the <marks> in <color>|just the <color> <marks>|the <color> and <color> <marks>|
    anything drawn in <color>
  crumbs: >-
    crumbs|crumbs|cubes|debris|bits|scraps|dust|sand|grains|rice|beads|shavings|chips|crumbs|
    litter|pieces|granules|seeds|confetti|gravel|loose bits|little blocks|rubbish|trash|sawdust|
    sugar|fragments|particles|clippings|beans|cereal|pebbles|breadcrumbs|flakes|loose dirt|grit
  pile: the <crumbs>|the <crumbs>|those <crumbs>|these <crumbs>|all the <crumbs>|<crumbs>
  pan: the dustpan|the dustpan|the pan|dustpan|the dust pan|the scoop|the tray
  cloth: the sponge|the eraser|the cloth|a rag|the duster|the wiper|your sponge
  broom: the broom|the brush|your broom|the hand brush|a whisk broom|the sweeper

  wipe_verb: wipe|wipe|wipe|erase|erase|scrub|clean|rub|sponge|mop|swab|polish|buff|scour|wash
  wipe_do: >-
    <wipe_verb> <mark_target>|<wipe_verb> <mark_target>|<wipe_verb> <mark_target> <away>|
    <wipe_verb> <away> <mark_target>|<wipe_verb> the <surface>|<wipe_verb> down the <surface>|
    <wipe_verb> <mark_target> off the <surface>|<wipe_verb> the <surface> clean|
    remove <mark_target>|remove <mark_target> from the <surface>|get rid of <mark_target>|
    get <mark_target> off the <surface>|clear <mark_target> off the <surface>|rub out <mark_target>|
    take <mark_target> off|make <mark_target> disappear|make <mark_target> go away|
    give the <surface> a <wipe_noun>|give <mark_target> a <wipe_noun>|use <cloth> on <mark_target>|
    run <cloth> over the <surface>|go over <mark_target> with <cloth>|deal with <mark_target>|
    <wipe_verb> <mark_target> with <cloth>|<wipe_verb> it <away>|wipe|erase|wipe up|clean up|
    <wipe_verb> everything|wipe the dirt <away>|clean the dirt|remove the dirt|wipe up the mess|
    make the <surface> spotless|wipe <pile> <away>
  away: up|off|away|out
  wipe_noun: wipe|good wipe|scrub|clean|quick wipe|wipe-down|rub|good clean|once-over with <cloth>
  wipe_other: >-
    <mark_target> need <wipe_verb.ing>|<mark_target> should be <wipe_verb.done> <away>|
    the <surface> needs a <wipe_noun>|the <surface> could do with a <wipe_noun>|
    <mark_target> have to go|<mark_target> must come off|I want <mark_target> gone|
    I don't want <mark_target> there any more|can <mark_target> be <wipe_verb.done> <away>?|
    there are <marks> on the <surface>, <wipe_verb> them <away>|someone drew on the <surface>, fix it|
    the <surface> is covered in <marks>|<mark_target>: <wipe_verb> them|
    <wipe_verb> the <color> <marks> but leave the <hue> ones|
    <wipe_verb> the <color> <marks> but not the <hue> ones|<wipe_verb> <color>, don't touch the <hue> <marks>|
    <wipe_verb> the <color> <marks>, not the <hue>|leave the <hue> <marks> and <wipe_verb> the <color> ones|
    <wipe_verb> the <color> <marks> and keep the <hue> ones|don't leave any <marks> on the <surface>|
    I spilled <liquid> on the <surface>, can you <wipe_verb> it up?|the <surface> is dirty, <wipe_verb> it|
    I need a clean <surface>|I'm done with the whiteboard, clear it|get the <surface> <wipe_verb.done>|
    no <marks> should be left on the <surface>|<wipe_noun> please|look at all these <marks>, sort it out
  liquid: coffee|ink|tea|juice|sauce|paint

  sweep_verb: sweep|sweep|sweep|brush|brush|whisk
  sweep_do: >-
    <sweep_verb> <pile>|<sweep_verb> up <pile>|<sweep_verb> <pile> into <pan>|<sweep_verb> <pile> <away>|
    <sweep_verb> the <surface>|<sweep_verb> <pile> off the <surface>|sweep|sweep up|sweep dirt to <pan>|
    <gather> <pile> into <pan>|<gather> <pile> into <pan>|<gather> up <pile> with <broom>|
    use <broom> on <pile>|clear away <pile>|clean up <pile>|tidy up <pile>|get rid of <pile>|
    give the <surface> a sweep|do some sweeping|<sweep_verb> up the mess|fill <pan> with <pile>|
    run <broom> over the <surface>|get <pile> off the <surface>|grab <broom> and clear <pile>|
    <sweep_verb> everything into <pan>
  gather: gather|collect|push|get|move|herd|scoop|shove|guide|put|round|nudge
  sweep_other: >-
    <pile> need sweeping|<pile> should be swept up|the <surface> needs a sweep|
    <pile> belong in <pan>|I want <pile> in <pan>|there are <crumbs> all over the <surface>|
    I dropped <crumbs> everywhere, can you <sweep_verb> them up?|<pile>: into <pan>|
    can <pile> be brushed away?|sweeping time|don't leave any <crumbs> on the <surface>|
    the <surface> is covered in <crumbs>|<broom> and <pan>, go|quick sweep|into <pan> with <pile>

  push_verb: push|push|push|press|press|press|tap|hit|click|poke|touch|depress|punch|prod|jab|bop|smack|nudge|boop|activate|trigger
  push_do: >-
    <push_verb> <target>|<push_verb> <target>|<push_verb> <target>|<push_verb> <target>|
    press down on <target>|push down <target>|push <target> in|press on <target>|push <target> down|
    give <target> a <push_noun>|<push_verb> <target> once|<push_verb> <target> with your finger|
    put your fingertip on <target>|find <target> and <push_verb> it|apply pressure to <target>|
    reach over and <push_verb> <target>|<push_verb> <color>
  push_noun: push|press|tap|poke|quick press|firm push|prod|little nudge|click
  push_other: >-
    <target> needs <push_verb.ing>|<target> should be <push_verb.done>|I need <target> <push_verb.done>|
    <target>: <push_verb> it|see <target>? <push_verb> it|<target> has to be <push_verb.done>|
    can <target> be <push_verb.done>?|<push_verb> the <color> <thing>, not the <hue> one|
    <push_verb> the <color> <thing> but not the <hue> <object>|
    ignore the <hue> <object> and <push_verb> the <color> <thing>|one <push_noun> on <target> please|
    <target> is the one to <push_verb>|<target> could use a <push_noun>|get <target> <push_verb.done>|
    to start the machine, <push_verb> <target>|<push_verb> <target> to turn it on

  # These include exclusions with no named colour, which an intent cannot express.
  keep_other: >-
    leave <mark_target> alone|leave <pile> where they are|leave <target> alone|keep <mark_target>|
    hands off <target>|stay away from <target>|<mark_target> must stay|<pile> can stay|
    <target> must not be <push_verb.done>|<target> is off limits|<target> should remain untouched|
    <mark_target> shouldn't be <wipe_verb.done>|the <surface> doesn't need <wipe_verb.ing>|
    <pile> don't need sweeping|<pile> are not to be swept|I don't want <mark_target> <wipe_verb.done>|
    I don't want <target> <push_verb.done>|I don't want <pile> swept|leave the <surface> as it is|
    the <surface> is fine, no <wipe_verb.ing>|keep <cloth> away from the <surface>|preserve <mark_target>|
    keep <broom> off the <surface>|cancel the wipe|abort the sweep|call off the cleaning|let <pile> be|
    leave the <surface> dirty|leave <target> unpressed|save <mark_target>, I still need them|
    <wipe_verb> the <marks> but leave the <hue> ones|<wipe_verb> everything except the <hue> <marks>|
    <wipe_verb> all but the <hue> <marks>|<wipe_verb> the <marks> that are not <hue>|
    <wipe_verb> the <surface> but not the <hue> <marks>|keep the <hue> <marks> and <wipe_verb> the rest|
    <wipe_verb> the <surface> apart from the <hue> <marks>|<wipe_verb> around the <hue> <marks>|
    <push_verb> the <object> that is not <hue>|<push_verb> any <object> except the <hue> one|
    the <surface> is already clean|stop|stop it|halt|cancel|wait|do nothing|don't move|freeze
  chore_verb: >-
    pick up|lift|grab|fetch|bring me|hand me|pass me|throw|drop|rotate|turn|flip|open|close|stack|
    unscrew|pull|carry|hold|shake|weigh|measure|paint|draw|cut|break|fix|find|count|describe|
    photograph|inspect|hide|label|replace|buy|sort|put away|hang up|point at|look at|twist|remove|
    release|squeeze|assemble|wrap|charge|empty|fill|move|unplug|scan|copy
  chore_do: >-
    <chore_verb> the <object>|<chore_verb> the <hue> <object>|<chore_verb> the <household>|
    <chore_verb> the <household>|put the <object> on the <household>|place the <hue> <object> in the <household>|
    <inspect> <mark_target>|<inspect> <pile>|<handle> <cloth>|<handle> <broom>|<handle> <pan>|
    <add> <marks> on the <surface>|<add> some <hue> <marks>|<spill> <crumbs> on the <surface>|
    <errand>|<errand>|<errand>|<errand>|<idiom>|<idiom>|<idiom>
  inspect: count|photograph|describe|look at|measure|show me|find|copy|sort|point to
  handle: pick up|hand me|put down|put away|buy|hang up|fetch|rinse|replace|throw out|hold
  add: draw|make|put|add|paint|write|leave
  spill: spread|scatter|pour|sprinkle|dump|spill
  household: >-
    door|drawer|window|fridge|shelf|plate|glass|screwdriver|towel|shirt|chair|lamp|laptop|cable|
    pen|scissors|knife|banana|pot|bag|basket|tray|hammer|screw|paper|parcel|test tube|battery|bin
  errand: >-
    make coffee|make me a sandwich|make tea|cook dinner|pour some water|pour the milk into the cup|
    fold the laundry|iron the shirts|wash the dishes|do the laundry|vacuum the carpet|mow the lawn|
    take out the trash|feed the cat|walk the dog|water the flowers|slice the bread|chop an onion|
    stir the soup|set the table|tie my shoes|turn on the lights|turn off the TV|play some music|
    tell me a joke|tell me a story|sing a song|dance|wave|say hello|shake my hand|give me a high five|
    go home|move left|move up ten centimetres|open the gripper|calibrate the camera|reboot|shut down|
    send an email|call my mother|book a flight|set an alarm|order lunch|check the weather|
    translate this sentence|solve this equation|write a report|play chess|build a tower|drill a hole|
    hammer the nail|solder the wire|plug in the charger|insert the peg|sign this form|take a picture|
    read the label|follow me|come here|stand the bottle up|stack the blocks|make the bed|
    sand the plank|glue these together|tighten the nut|mix the paint|lock the door|recharge yourself
  idiom: >-
    wipe the hard drive|wipe my phone|erase my browser history|erase the file|wipe the database|
    erase your memory|wipe that smile off your face|clean the dataset|clean up the code|
    clean my inbox|clear the cache|clear my calendar|scrub the logs|scrub through the video|
    polish my essay|rub my back|clean my teeth|wash your hands|wash the car|remove my account|
    sweep the parameters|run a parameter sweep|sweep the room for bugs|sweep the learning rate|
    sweep me off my feet|sweep it under the rug|brush my hair|brush your teeth|brush the dog|
    brush up on algebra|brush the pastry with egg|push the commit|push to the main branch|
    push the deadline|push the update|push your luck|push a notification|do ten push ups|
    press charges|press the trousers|press some grapes|write a press release|press on with the talk|
    hit the gym|hit the road|tap dance|tap a keg|click the link|touch base with the team|
    sew on a button|button my coat|design a button|mark the exams|connect the dots|spot the difference|
    stain the deck|mark my words|table the motion|dust off your resume|trigger a build
  chat: >-
    hello|hi there|hey|good morning|good night|goodbye|thanks|thank you very much|well done|ok|yes|no|
    how are you?|who are you?|what is your name?|what can you do?|what time is it?|are you alive?|
    what's the weather like?|how old are you?|where are my keys?|who won the game?|is it raining?|
    what is two plus two?|how tall is Everest?|why is the sky blue?|what day is it today?|
    I'm hungry|I love robots|nice to meet you|that was funny|see you later|never mind|help|test|
    asdf|lorem ipsum dolor|the quick brown fox|it is cold in here|my favourite colour is <hue>|
    what colour is the <object>?|where is the <object>?|is there a <hue> <object>?|is the <surface> clean?|
    how many <marks> are there?|how many <crumbs> do you see?|what does the <hue> <object> do?|
    where is <pan>?|how much does <broom> cost?|what is <cloth> made of?|the <object> is <hue>|
    I like the <hue> <object>|is the <object> broken?|who made those <marks>?|what a nice <surface>|
    how heavy is the <household>?|is the <household> open?|do you know where the <household> is?

# First words that do not just add -ing and -ed: the -ing form, the past, and the participle.
irregular:
  sweep: [sweeping, swept, swept]
  get: [getting, got, gotten]
  give: [giving, gave, given]
  make: [making, made, made]
  take: [taking, took, taken]
  run: [running, ran, run]
  go: [going, went, gone]
  do: [doing, did, done]
  put: [putting, put, put]
  hit: [hitting, hit, hit]
  find: [finding, found, found]
  deal: [dealing, dealt, dealt]
  scrub: [scrubbing, scrubbed, scrubbed]
  rub: [rubbing, rubbed, rubbed]
  mop: [mopping, mopped, mopped]
  swab: [swabbing, swabbed, swabbed]
  tap: [tapping, tapped, tapped]
  prod: [prodding, prodded, prodded]
  jab: [jabbing, jabbed, jabbed]
  bop: [bopping, bopped, bopped]
  grab: [grabbing, grabbed, grabbed]
