"""Every name, option and JSON key that the manual shows. Programs rely on these, so they stay."""

import inspect
import json
from importlib import import_module

import click
import pytest

from thetagate.checking import check, grade
from thetagate.checking.check import Checker
from thetagate.cli import main
from thetagate.composer import layers
from thetagate.formats import load, schema
from thetagate.simulator import Network
from thetagate.training import explain, retrain, sums_of_products

# Each name, with the keywords that it takes.
MODULES = {
    "logic": "CircuitError Table TruthTable",
    "gates": "AND OR NOT NOR NAND BUF MAJ XOR XNOR MUX ZERO ONE Neuron(weights,bias)",
    "composer": """Circuit(name) Layer generate from_expression(text,inputs,known)
        from_theta(inputs,theta,outputs) layers(circuit) summary(circuit,theta)
        AmbiguousExpression""",
    "simulator": "Network(circuit) Simulation(network,state)",
    "formats": """load(source,inputs,outputs,known) save(circuit,path) catalogue schema
        read_rows(path,inputs,outputs) to_torch(circuit,dtype) from_torch(model,inputs,outputs)
        from_sklearn(model,inputs,outputs)""",
    "synthesis": """Interrupted Minimized
        minimize(circuit,depth,fan_in,max_weight,to,timeout,effort,progress)""",
    "checking": "check(circuit,against) grade(circuits,against)",
    "training": """Interrupted sums_of_products(circuit)
        explain(circuit,against,neurons,scale,sample,seed)
        retrain(circuit,runs,seed,epochs,optimizer,rate,momentum,loss,init,init_scale,tolerance)
        retrain(dtype,wiring,hidden,target,sample,holdout,scale,executor,progress)
        retrain(activation,batch,weight_decay,trace,ticks)""",
    "plots": "plot(circuit,ax,kind) save_plot(circuit,path,kind) diagram surface save_diagram",
    "plots.page": "page(circuit,scale,row,target) save_page(circuit,path)",
}
MEMBERS = {
    "circuit": """name description inputs outputs drivers graph care add_inputs add(name)
        add_circuit(name) add_output copy scaled(factor) neuron(wire) neurons levels
        plot(ax,kind)""",
    "neuron": "weights bias",
    "layer": "units theta identity",
    "network": """inputs outputs hidden forward(rows,neurons,backend) z(rows,neurons,backend)
        bits(rows,neurons,backend) is_proved(neurons) truth_table
        table(fixed,sample,seed,neurons,analog,buses,argmax,outputs)
        run(rows,neurons,analog,buses,argmax,outputs) outer_inputs outer_outputs
        simulate(sequences,neurons,backend,states) simulate_bits(sequences,neurons,backend,states)
        timeline(sequence,ticks,states,neurons,analog,buses,argmax,outputs)
        proved_for_all_time proof_for_all_time""",
    "table": "render(format) to_arrays __getitem__ __iter__ __array__ _repr_html_",
    "verdict": """circuit verdict reason method neurons depth digital margin weakest smallest_scale
        counterexample outputs expected tie note share ticks shortest to_dict __bool__
        text(verbose)""",
    "grades": "table text(verbose) _repr_html_",
    "formulas": "equations minimal",
    "explanation": "neurons matching to_dict text(verbose) _repr_html_",
    "reading": "gate function error needed",
    "matching": "score chance",
    "comparison": """results learned chosen ranking examples held_out save_all(folder) to_dict
        save_report plot(ax,kind) _repr_html_""",
    "examples": "rows targets care",
    "result": """architecture title solved share interval spread median_epochs census failures run
        typical best each accuracy held_out_accuracy""",
    "run": "number solved epochs loss weights gates circuit outputs(rows)",
    "each": "numbers solved epochs losses parameters curves curve_epochs",
    "found": "count name runs",
    "failures": "stuck",
}
SHARED = "--scale --inputs --outputs -o"
TABLES = f"{SHARED} --format --neurons --analog --buses --argmax"
OPTIONS = {
    "list": "--format -o",
    "schema": "-o",
    "convert": SHARED,
    "show": f"{SHARED} --format --theta --formula --verbose",
    "table": f"{TABLES} --set --sample --seed",
    "run": f"{TABLES} --rows",
    "simulate": f"{TABLES} --rows --ticks --states",
    "minimize": f"{SHARED} --format --depth --fan-in --max-weight --to --timeout --effort",
    "explain": f"{SHARED} --format --against --neuron --sample --seed --verbose",
    "plot": f"{SHARED} --kind --row --labels --collapse --axes --set --neuron --target",
    "check": f"""{SHARED} --format --against --map --match --timeout --max-neurons --max-depth
        --min-margin --no-library --gates --allow --argmax --verbose""",
    "retrain": f"""{SHARED} --format --runs --seed --epochs --optimizer --rate --momentum --loss
        --init --init-scale --tolerance --dtype --wiring --hidden --target --sample --holdout
        --scheduler --save --save-all --report --batch --weight-decay --trace --ticks --verbose""",
}
KEYS = {
    "show xnor": """name description inputs outputs drivers neurons wires dont_cares depth gates
        gates.a1.gate gates.a1.bias gates.a1.weights gates.a1.inputs""",
    "minimize xnor": """before.neurons before.depth before.wires after.neurons after.depth
        after.wires optimal at_least stopped helpers""",
    "show xnor --theta": "theta layers.units layers.identity",
    "show xnor --formula": "formulas.h minimal.h",
    "table xnor --neurons": "inputs hidden outputs rows",
    "check xnor": MEMBERS["verdict"].partition("to_dict")[0],
    "explain xor --against xnor": """rows sampled neurons.name neurons.gate neurons.is_gate
        neurons.function neurons.error neurons.margin neurons.needed neurons.output matching.score
        matching.chance matching.trials matching.as_good matching.pairs.gate matching.pairs.neuron
        matching.pairs.negated matching.pairs.agreement""",
    "retrain xnor --wiring same": "settings rows targets interrupted hand_set chosen did_best "
    + " ".join(
        f"results.{key}"
        for key in """architecture rate init_scale runs solved share interval median_epochs
        epochs.least epochs.lower_quartile epochs.median epochs.upper_quartile epochs.most
        typical.run typical.solved typical.epochs typical.loss typical.outputs typical.neurons
        typical.gates best.run best.neurons census.not_gates census.rediscovered
        census.circuits.count census.circuits.clean census.circuits.hand_set census.circuits.runs
        census.circuits.circuit census.circuits.gates failures.stuck.rows failures.stuck.count
        failures.stuck.runs failures.wrong failures.diverged each.run each.solved each.epochs
        each.loss each.accuracy each.weights weight_names curves.epochs curves.losses""".split()  # noqa: SIM905
    ),
    "retrain toggle --runs 2 --epochs 1": """ticks fresh.sequences fresh.ticks
        results.stayed_right results.each.stays_right results.typical.stays_right""",
    "retrain majority:3 --runs 2 --holdout 0.25": """holdout results.holdout.accuracy
        results.holdout.solved_accuracy results.holdout.perfect results.each.held_out_accuracy""",
}


def missing(owner, listed):
    lacking = []
    for entry in listed.split():
        name, _, keywords = entry.rstrip(")").partition("(")
        if not hasattr(owner, name):
            lacking.append(name)
        elif keywords:
            taken = inspect.signature(getattr(owner, name)).parameters
            lacking += [f"{name}({word}=)" for word in keywords.split(",") if word not in taken]
    return lacking


@pytest.mark.parametrize("module", MODULES)
def test_names(module):
    assert missing(import_module(f"thetagate.{module}"), MODULES[module]) == []


def test_members():
    circuit, explanation = load("xnor"), explain("xor", against="xnor")
    result = (comparison := retrain(circuit, wiring="same")).results[0]
    owners = {"circuit": circuit, "neuron": circuit.neuron("h"), "layer": layers(circuit)[0]}
    owners |= {"network": Network(circuit), "table": Network(circuit).truth_table()}
    owners |= {"verdict": check(circuit), "grades": grade([circuit])}
    owners |= {"formulas": sums_of_products(circuit), "explanation": explanation}
    owners |= {"reading": explanation.neurons["a1"], "matching": explanation.matching}
    owners |= {"comparison": comparison, "examples": comparison.examples, "result": result}
    owners |= {"run": result.best, "each": result.each, "failures": result.failures}
    owners |= {"found": result.census.circuits[0]}
    assert [name for kind in MEMBERS for name in missing(owners[kind], MEMBERS[kind])] == []
    assert circuit.graph.nodes["h"] == {"bias": -10, "gate": "OR"}
    assert circuit.graph.edges["a1", "h"] == {"weight": 20}


def test_the_keywords_of_check():
    words = "scale,match,map,timeout,max_neurons,max_depth,min_margin,gates,library,allow,argmax"
    assert {*words.split(","), "inputs", "outputs"} <= set(inspect.signature(Checker).parameters)


@pytest.mark.parametrize("command", OPTIONS)
def test_options(command):
    parameters = main.get_command(click.Context(main), command).params
    assert set(OPTIONS[command].split()) <= {word for one in parameters for word in one.opts}


@pytest.mark.slow
@pytest.mark.parametrize("command", KEYS)
def test_json_keys(cli, command):
    def has(value, path):
        value = value[0] if isinstance(value, list) else value
        return path[0] in value and (len(path) == 1 or has(value[path[0]], path[1:]))

    printed = json.loads(cli(f"{command} --format json"))
    assert [key for key in KEYS[command].split() if not has(printed, key.split("."))] == []


def test_the_keys_of_a_circuit_file():
    file, gate = (schema()["$defs"][name]["properties"] for name in ("CircuitFile", "GateEntry"))
    assert {"inputs", "gates", "outputs", "theta", "define", "care", "activation"} <= set(file)
    assert {"levels", "name", "description", "version", "$schema"} <= set(file)
    assert {"type", "inputs", "weights", "bias"} <= set(gate)
