// The syntax of the saga language. It parses in SLL mode, and nearly every choice needs one or two tokens.
// No statement starts with `(`, `[` or an operator, which is why line breaks need no meaning.
parser grammar SkaldParser;

options { tokenVocab = SkaldLexer; }

file: declaration* EOF;

declaration
  : importDeclaration
  | definition
  | eventDeclaration
  | commandDeclaration
  | serviceDeclaration
  | sagaDeclaration
  | choreographyDeclaration
  | testDeclaration
  ;

importDeclaration: 'import' (string | name '.' name);

definition: typeDeclaration | enumDeclaration | constDeclaration | functionDeclaration | policyDeclaration;
typeDeclaration: 'type' UPPER_NAME fieldList;
enumDeclaration: 'enum' UPPER_NAME '{' (enumCase ','?)* '}';
enumCase: annotation? UPPER_NAME;
constDeclaration: 'const' name (':' typeReference)? '=' expression;
functionDeclaration: 'fn' name parameters ('->' typeReference)? ('=' expression | '{' expression '}');
parameters: '(' (parameter (',' parameter)* ','?)? ')';
parameter: name ':' typeReference;
policyDeclaration: 'policy' name '{' (policySetting ','?)* '}';
policySetting: name ':'? expression;

annotation: '@' name '(' string ')';
fieldList: '{' fieldDeclaration* '}';
fieldDeclaration: annotation? fieldName ':' typeReference lookup? ('=' expression lookup?)? ','?;
lookup: 'unique' | 'indexed';
typeReference: (UPPER_NAME | name) ('<' typeReference (',' typeReference)* '>')? '?'?;

// Messages

eventDeclaration: annotation? 'event' UPPER_NAME fieldList?;
serviceDeclaration: 'service' name retryClause? serviceBody;
serviceBody: '{' serviceMember* '}';
serviceMember: (commandDeclaration | eventDeclaration | retryClause) ','?;
commandDeclaration: annotation? 'command' UPPER_NAME fieldList? (answers | retryClause)*;
answers: annotation? verb = ('returns' | 'rejects') answer ((',' | '|') answer)*;
answer: annotation? UPPER_NAME fieldList?;
retryClause: 'retry' name ('.' name)?;

// Sagas. A saga and a state share one rule for their members, so that a misplaced one gets a precise error.

sagaDeclaration: 'saga' UPPER_NAME ('version' INTEGER)? body;
body: '{' member* '}';

member
  : keyDeclaration
  | dataDeclaration
  | correlation
  | missingRule
  | startHandler
  | actionDeclaration
  | invariantDeclaration
  | assumption
  | migration
  | definition
  | stateDeclaration
  | handler
  | watcher
  | disposal
  | exitBlock
  | waitForever
  | deadlineDeclaration
  | statement
  ;

keyDeclaration: 'key' fieldName ':' typeReference 'reusable'?;
dataDeclaration: 'data' fieldList;
correlation: 'correlate' trigger 'by' expression;
missingRule: 'missing' upperNames (verb = 'defer' expression | verb = 'ignore' | verb = 'reject');
startHandler: 'start' 'on' triggers guard? block;
actionDeclaration: 'action' name parameters? block;
invariantDeclaration: 'invariant' string ':' expression;
assumption: 'assume' trigger ':' expression;
migration: 'migrate' 'from' INTEGER migrationBody;
migrationBody: '{' migrationLine* '}';
migrationLine: (UPPER_NAME '->' 'enter'? UPPER_NAME | 'drop' fieldName | statement) ','?;

stateDeclaration: ('manual'? 'state' | 'success' | 'failure') UPPER_NAME body?;
handler
  : 'on' (triggers | form = 'all' triggers | form = 'done' | form = 'settled' | form = 'fault' upperNames? name?)
    guard? block
  ;
watcher: ('when' | 'after' | 'at' | 'every') expression block;
disposal: ('defer' | 'ignore' | 'reject') upperNames (name? guard)?;
exitBlock: 'exit' block;
waitForever: 'wait' 'forever' string;
deadlineDeclaration: 'deadline' UPPER_NAME ('in' | 'at') expression ('until' upperNames)? block?;

triggers: trigger (',' trigger)*;
trigger: UPPER_NAME name?;
guard: 'if' expression;
upperNames: UPPER_NAME (',' UPPER_NAME)*;

// Statements

block: '{' statement* '}';

statement
  : letStatement
  | ifStatement
  | forStatement
  | emitStatement
  | callStatement
  | commitStatement
  | gotoStatement
  | compensateStatement
  | rejectStatement
  | simpleStatement
  ;

letStatement: 'let' name (':' typeReference)? '=' expression;
ifStatement: 'if' expression block ('else' 'if' expression block)* ('else' block)?;
forStatement: 'for' name 'in' expression block;
emitStatement: ('publish' | 'send' | 'reply') message;
callStatement: 'call' message ('undo' message)? retryClause? ('limit' expression)?;
commitStatement: 'commit';
gotoStatement: 'goto' UPPER_NAME reason?;
compensateStatement
  : 'compensate' compensateMode* (upperNames compensateMode*)? 'to' UPPER_NAME ('else' UPPER_NAME)? reason?
  ;
compensateMode: 'pending' | 'parallel';
reason: 'because' expression;
rejectStatement: 'reject' expression;
// An assignment, or a call of an action or method.
simpleStatement: name (assignment | (arguments | suffix) suffix* assignment?);
assignment: ('=' | '+=' | '-=' | '*=' | '/=') expression;

message: UPPER_NAME fieldValues?;
fieldValues: '{' (fieldValue ','?)* '}';
fieldValue: fieldName ':' expression | name;

// Expressions, from the loosest binding to the tightest. `??` binds tighter than a comparison, so that
// `counts[k] ?? 0 > 3` compares the count.

expression: disjunction ('?' expression ':' expression)?;
disjunction: conjunction ('||' conjunction)*;
conjunction: comparison ('&&' comparison)*;
comparison: fallback (comparator fallback)*;
comparator: '==' | '!=' | '<' | '<=' | '>' '='? | '!'? 'in';
fallback: sum ('??' sum)*;
sum: product (('+' | '-') product)*;
product: operand (('*' | '/' | '%') operand)*;
operand: ('!' | '-')* primary suffix*;
suffix: ('.' | '?.') fieldName arguments? | '[' expression ']';
arguments: '(' (argument (',' argument)* ','?)? ')';
argument: (name '=>')? expression;

primary
  : literal = (INTEGER | DECIMAL | DURATION | BAD_NUMBER | 'true' | 'false' | 'none')
  | string
  | query = ('in' | 'succeeded' | 'undone') '(' upperNames ')'
  | name arguments?
  | UPPER_NAME (fieldValues | '.' UPPER_NAME)
  | collection
  | '(' expression ')'
  ;

collection: '[' (element (',' element)* ','? | ':')? ']';
element: expression (':' expression)?;
string: OPEN_QUOTE (TEXT | ESCAPE | OPEN_HOLE expression '}')* CLOSE_QUOTE;

// Tests

testDeclaration: 'test' string testBody;
testBody: '{' testStep* '}';
testStep: givenStep | timeStep | expectStep | operatorStep | startStep | transitStep | letStatement;

givenStep
  : 'given' (message (actor answered? | answered actor?)? | form = ('ok' | 'transient' | 'permanent') message pick? | form = 'again')
  ;
actor: 'as' expression;
answered: 'for' message pick?;
pick: '[' INTEGER ']';
transitStep: 'hold' 'reply'? message pick? | 'release';
timeStep: ('advance' | 'clock') expression;
expectStep
  : 'expect' (outcome | 'no' instance | instance versionNumber? status? ('in' UPPER_NAME status?)? fieldValues?
             | count = (INTEGER | 'no')? ('dead' ('letter' | 'letters'))? message
             | 'no' flaw)
  ;
flaw: LOWER_NAME LOWER_NAME | 'dead' LOWER_NAME;
outcome: 'applied' | 'duplicate' | 'deferred' | 'ignored' | 'rejected';
status: 'running' | 'stuck' | 'compensating' | 'paused';
instance: UPPER_NAME '(' expression ')';
versionNumber: 'version' INTEGER;
startStep: 'start' UPPER_NAME versionNumber;
operatorStep
  : 'operator' ( verb = ('retry' | 'skip' | 'pause' | 'resume' | 'terminate') instance
               | (verb = 'goto' | verb = 'compensate' 'to') UPPER_NAME instance
               | verb = 'set' instance fieldValues
               | verb = 'migrate' (instance | UPPER_NAME) 'to' 'version'? INTEGER
               | verb = 'replay' message)
  ;

// Choreographies

choreographyDeclaration: 'choreography' UPPER_NAME choreographyBody;
choreographyBody: '{' choreographyLine* '}';
choreographyLine: reaction | 'key' fieldName | ('starts' | 'ends') 'with' upperNames;
reaction: 'optional'? name 'on' upperNames outcomes? ('within' expression)?;
outcomes: ('publishes' | 'sends') UPPER_NAME (('|' UPPER_NAME)+ | ('&' UPPER_NAME)+)?;

// Names

fieldName: name | 'because' | 'else' | 'false' | 'for' | 'if' | 'in' | 'let' | 'none' | 'reject' | 'true';

name
  : LOWER_NAME
  | 'action' | 'advance' | 'after' | 'again' | 'all' | 'applied' | 'as' | 'assume' | 'at' | 'by' | 'call'
  | 'choreography' | 'clock' | 'command' | 'commit' | 'compensate' | 'compensating' | 'const' | 'correlate'
  | 'data' | 'dead' | 'deadline' | 'defer' | 'deferred' | 'done' | 'drop' | 'duplicate' | 'ends' | 'enter' | 'enum'
  | 'event' | 'every' | 'exit' | 'expect' | 'failure' | 'fault' | 'fn' | 'forever' | 'from' | 'given' | 'goto'
  | 'ignore' | 'ignored' | 'import' | 'indexed' | 'invariant' | 'key' | 'letter' | 'letters' | 'limit' | 'manual'
  | 'migrate' | 'missing' | 'no' | 'ok' | 'on' | 'operator' | 'optional' | 'parallel' | 'pause' | 'paused'
  | 'pending' | 'permanent' | 'policy' | 'publish' | 'publishes' | 'rejected' | 'rejects' | 'replay' | 'reply'
  | 'resume' | 'retry' | 'returns' | 'reusable' | 'running' | 'saga' | 'send' | 'sends' | 'service' | 'set'
  | 'settled' | 'skip' | 'start' | 'starts' | 'state' | 'stuck' | 'succeeded' | 'success' | 'terminate' | 'test'
  | 'to' | 'transient' | 'type' | 'undo' | 'undone' | 'unique' | 'until' | 'version' | 'wait' | 'when' | 'with'
  | 'hold' | 'release' | 'within'
  ;
